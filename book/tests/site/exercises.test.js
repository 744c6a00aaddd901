// Solving an exercise in its page, and taking the answers to the terminal.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { siteTest } from "./harness.js";
import { inRepo, readRepo } from "./reader.js";

const exercises = JSON.parse(await readRepo("target/site/playground/exercises.json"));

siteTest(
  "each exercise's page has Run and Edit, or says that it needs the terminal",
  async (reader) => {
    const files = await readdir(inRepo("book/exercises"), { recursive: true });
    assert.equal(exercises.length, files.filter((name) => name.endsWith("exercise.toml")).length);
    for (const { name, chapter, needsTerminal } of exercises) {
      await reader.open(`${chapter}/exercise-${name}.html`);
      const starter = reader.page.locator(
        `pre:has(code[class*="/${name}/starter."]) + :is(.run-offer, .run-note)`,
      );
      assert.match(
        await starter.innerText(),
        needsTerminal ? /needs the terminal/ : /^Run\s+Edit$/,
        name,
      );
    }
  },
);

siteTest("a starter's finding is marked at its line, in the terminal's words", async (reader) => {
  await reader.open("02-vector-add/exercise-pairs.html");
  await reader.press("Run");
  assert.match(
    await reader.result(),
    /^pairs failed \(out-of-bounds\)[^]*Case 2: n = 9[^]*pairs --seed \d+/,
  );
  assert.deepEqual(await reader.marked(), ["y[i + 1] = 2 * x[i + 1];"]);
  const note = await reader.bench.locator(".line-note-error").innerText();
  const terminal = await readRepo("book/src/outputs/exercise-finding.txt");
  assert.equal(note.split("\n").length, 2);
  for (const line of note.split("\n")) assert.ok(terminal.includes(line), line);
});

siteTest(
  "an answer is held to its limits, survives a reload, and passes in the terminal",
  async (reader, t) => {
    const { page } = reader;
    const solution = `// Café ☕\n${await readRepo("book/exercises/02-vector-add/coalesce/solution.cu")}`;
    await reader.open("02-vector-add/exercise-coalesce.html");
    await reader.press("Run");
    assert.match(await reader.result(), /^coalesce failed \(count\)[^]*the limit is 5000/);
    await page.getByText("Hint 1").click();
    await reader.write("// A first attempt\n");
    await reader.press("Reset");
    await reader.write(solution.replace("{", "{ for (;;) __nanosleep(1);"));
    // Whichever comes first: the emulator's limit on steps, or the limit on a case's time.
    assert.match(await reader.run(), /^coalesce failed \(hang\)|^It was stopped after 10 seconds/);
    await reader.write(solution);
    assert.match(await reader.run(), /^Passed/);

    await page.reload();
    assert.equal(await reader.result(), "This answer has passed.");
    assert.equal(await reader.text(), solution);
    await reader.write("// Something else");
    assert.equal(await page.locator(".result-headline").count(), 0);
    await reader.write(solution);

    await reader.open("exercises.html");
    await reader.press("Show my progress");
    assert.match(await page.getByRole("row", { name: "coalesce" }).innerText(), /passed$/);
    const folder = await mkdtemp(join(tmpdir(), "answers-"));
    t.after(() => rm(folder, { recursive: true }));
    execFileSync("python3", [
      "-m",
      "zipfile",
      "--extract",
      await reader.download("Download my answers"),
      folder,
    ]);
    assert.equal(
      await readFile(join(folder, "work/old/coalesce-1.cu"), "utf8"),
      "// A first attempt\n",
    );

    const options = {
      cwd: inRepo(""),
      env: { ...process.env, BOOK_WORK: join(folder, "work") },
      encoding: "utf8",
    };
    const terminal = (...words) => execFileSync(process.env.XTASK, ["exercise", ...words], options);
    assert.match(terminal(), /coalesce .* passed \(1 of 2 hints seen\)\n[^]*\n1 of \d+ passed/);
    assert.match(terminal("coalesce", "--hint"), /Hint 2 of/);
    assert.match(terminal("coalesce"), /coalesce passed/);
  },
);
