//! From a description to a plan, with an error for each mistake on the way.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::{bail, ensure, Context, Result};

use crate::{Argument, Compare, Description, Formula, Launch, Number, Sides, Tolerance};
use crate::{Case, Fill, Plan, Value};

/// A case runs on the emulator for every answer, so it has to be small.
const MOST_VALUES: u32 = 1 << 20;
const MOST_THREADS_IN_A_BLOCK: u64 = 1024;
const SHAPES: [&str; 2] = ["grid", "block"];

impl Description {
    /// Works out every case. An error says where the mistake is.
    pub fn plan(&self) -> Result<Plan> {
        check_name(&self.kernel).context("`kernel`")?;
        let parts = [self.tolerance.relative, self.tolerance.absolute];
        ensure!(
            parts.iter().all(|part| (0.0..f64::INFINITY).contains(part)),
            "a `tolerance` is a number, from 0 up"
        );
        ensure!(
            check_arguments(&self.arguments)?,
            "no argument is an output: an array that is not `const`, and is compared"
        );
        ensure!(!self.cases.is_empty(), "`cases` needs one case at least");
        let case = |(number, given)| {
            (Scope::new(self, given).case()).with_context(|| format!("case {number}"))
        };
        let declare =
            |each: &Argument| format!("{} {}", each.ty.trim(), each.name).replace("* ", "*");
        Ok(Plan {
            kernel: self.kernel.clone(),
            parameters: Vec::from_iter(self.arguments.iter().map(declare)).join(", "),
            cases: (1..).zip(&self.cases).map(case).collect::<Result<_>>()?,
            tolerance: self.tolerance,
        })
    }
}

impl Launch {
    /// Works it out. An error says where the mistake is.
    pub fn case(self) -> Result<Case> {
        check_name(&self.kernel).context("`kernel`")?;
        check_arguments(&self.arguments)?;
        let lacks_value = |each: &&Argument| {
            each.length.is_none() && each.value.is_none() && each.random.is_none()
        };
        if let Some(Argument { name, .. }) = self.arguments.iter().find(lacks_value) {
            bail!("the argument `{name}` needs a `value`");
        }
        let description = Description {
            kernel: self.kernel,
            arguments: self.arguments,
            grid: Some(self.grid),
            block: Some(self.block),
            cases: Vec::new(),
            tolerance: Tolerance::default(),
        };
        Scope::new(&description, &BTreeMap::new()).case()
    }
}

/// Finds the mistakes that are the same in every case, and says whether any argument is an output.
fn check_arguments(arguments: &[Argument]) -> Result<bool> {
    let (mut names, mut has_output) = (BTreeSet::new(), false);
    for argument in arguments {
        let name = &argument.name;
        ensure!(names.insert(name), "two arguments are named `{name}`");
        has_output |= (argument.check()).with_context(|| format!("the argument `{name}`"))?;
    }
    Ok(has_output)
}

fn check_name(name: &str) -> Result<()> {
    ensure!(
        name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'),
        "`{name}` is not a name in C"
    );
    Ok(())
}

/// An argument's type, taken apart.
struct Type {
    number: Number,
    is_array: bool,
    is_const: bool,
}

impl Argument {
    fn parsed_type(&self) -> Result<Type> {
        let pointee = self.ty.trim().strip_suffix('*');
        let words = pointee.unwrap_or(&self.ty).split_whitespace();
        let (consts, rest): (Vec<_>, Vec<_>) = words.partition(|&word| word == "const");
        Ok(Type {
            number: Number::named(&rest.join(" "))?,
            is_array: pointee.is_some(),
            is_const: !consts.is_empty(),
        })
    }

    /// Finds the mistakes that are the same in every case, and says whether it is an output.
    fn check(&self) -> Result<bool> {
        check_name(&self.name)?;
        ensure!(
            !SHAPES.contains(&&*self.name),
            "that name is the launch's own"
        );
        let ty = self.parsed_type()?;
        let is_random = self.random.is_some();
        let fills = [self.value.is_some(), self.values.is_some(), is_random];
        let fills = fills.into_iter().filter(|&given| given).count();
        ensure!(
            fills <= 1,
            "give only one of `value`, `values` and `random`"
        );
        ensure!(
            is_random || !(self.whole || self.sorted),
            "`whole` and `sorted` go with `random`"
        );
        if !ty.is_array {
            ensure!(
                self.length.is_none() && self.values.is_none() && self.compare == Compare::InOrder,
                "`length`, `values` and `compare` are for an array, whose type ends in `*`"
            );
            return Ok(false);
        }
        ensure!(self.length.is_some(), "an array needs a `length`");
        ensure!(
            fills == 1 || !ty.is_const,
            "a `const` array is an input, so it needs `random`, `value` or `values`"
        );
        let is_empty = self.values.as_ref().is_some_and(Vec::is_empty);
        ensure!(!is_empty, "`values` is empty");
        Ok(!ty.is_const && self.compare != Compare::Never)
    }
}

/// The names that one case's formulas can use.
struct Scope<'a> {
    description: &'a Description,
    given: &'a BTreeMap<String, Sides>,
    /// Each name that has been worked out, or `None` while that is under way.
    known: RefCell<BTreeMap<String, Option<f64>>>,
}

impl<'a> Scope<'a> {
    fn new(description: &'a Description, given: &'a BTreeMap<String, Sides>) -> Self {
        Self {
            description,
            given,
            known: RefCell::default(),
        }
    }

    fn case(&self) -> Result<Case> {
        let (block, grid) = (self.shape("block")?, self.shape("grid")?);
        let threads: u64 = block.iter().map(|&side| u64::from(side)).product();
        ensure!(
            threads <= MOST_THREADS_IN_A_BLOCK,
            "its block has {threads} threads, and the limit is {MOST_THREADS_IN_A_BLOCK}"
        );
        let value = |argument: &Argument| {
            (self.value(argument)).with_context(|| format!("the argument `{}`", argument.name))
        };
        let arguments = self.description.arguments.iter().map(value);
        let arguments = arguments.collect::<Result<_>>()?;
        let mut title = String::new();
        for name in self
            .given
            .keys()
            .filter(|name| !SHAPES.contains(&name.as_str()))
        {
            let value = self.known.borrow().get(name).copied().flatten();
            let value = value.with_context(|| format!("it gives `{name}`, which nothing uses"))?;
            title += &format!("{name} = {value}, ");
        }
        let [blocks, threads] = [grid, block].map(|sides| match sides {
            [x, 1, 1] => format!("{x}"),
            [x, y, 1] => format!("({x}, {y})"),
            [x, y, z] => format!("({x}, {y}, {z})"),
        });
        Ok(Case {
            title: title + &format!("with a grid of {blocks} and blocks of {threads}"),
            grid,
            block,
            arguments,
        })
    }

    fn shape(&self, which: &str) -> Result<[u32; 3]> {
        let mut sides = [0; 3];
        for (side, axis) in sides.iter_mut().zip(["x", "y", "z"]) {
            let name = format!("{which}.{axis}");
            *side = size(self.name(&name)?, 1).with_context(|| format!("`{name}`"))?;
        }
        Ok(sides)
    }

    fn value(&self, argument: &Argument) -> Result<Value> {
        let ty = argument.parsed_type()?;
        let bits = |formula: &Formula| ty.number.fit(self.work_out(formula)?);
        let fill = match (&argument.random, &argument.values, &argument.value) {
            (Some([low, high]), ..) => {
                let range = [self.work_out(low)?, self.work_out(high)?];
                random(argument, ty.number, range).context("`random`")?
            }
            _ if !ty.is_array => Fill::Repeat(vec![ty.number.fit(self.name(&argument.name)?)?]),
            (_, Some(values), _) => Fill::Repeat(values.iter().map(bits).collect::<Result<_>>()?),
            (.., Some(value)) => Fill::Repeat(vec![bits(value)?]),
            _ => Fill::Poison,
        };
        let length = (argument.length.as_ref()).map(|length| size(self.work_out(length)?, 0));
        Ok(Value {
            name: argument.name.clone(),
            number: ty.number,
            length: (length.transpose().context("`length`")?).map(|length| length as usize),
            fill,
            compare: argument.compare,
        })
    }

    fn work_out(&self, formula: &Formula) -> Result<f64> {
        formula.work_out(&|name| self.name(name))
    }

    fn name(&self, name: &str) -> Result<f64> {
        if let Some(known) = self.known.borrow().get(name) {
            return known.with_context(|| format!("`{name}` depends on itself"));
        }
        self.known.borrow_mut().insert(name.into(), None);
        let value = self.work_out(self.definition(name)?)?;
        self.known.borrow_mut().insert(name.into(), Some(value));
        Ok(value)
    }

    /// A case's own number comes before the description's.
    fn definition(&self, name: &str) -> Result<&Formula> {
        let (stem, axis) = name.split_once('.').unwrap_or((name, "x"));
        let axis = ["x", "y", "z"].iter().position(|&each| each == axis);
        if let Some(axis) = axis.filter(|_| SHAPES.contains(&stem)) {
            let Description { grid, block, .. } = self.description;
            let usual = if stem == "grid" { grid } else { block };
            let sides = match self.given.get(stem).or(usual.as_ref()) {
                Some(Sides::One(side)) => std::slice::from_ref(side),
                Some(Sides::Several(sides)) if (1..=3).contains(&sides.len()) => sides,
                Some(_) => bail!("a `{stem}` has one, two or three sides"),
                None => bail!("it has no `{stem}`: give one here, or at the top for every case"),
            };
            return Ok(sides.get(axis).unwrap_or(&Formula::Number(1.0)));
        }
        let is_it = |each: &&Argument| each.name == name && each.length.is_none();
        let argument = self.description.arguments.iter().find(is_it);
        match (self.given.get(name), argument) {
            (
                _,
                Some(Argument {
                    random: Some(_), ..
                }),
            ) => {
                bail!("`{name}` is random, so no formula can use it")
            }
            (Some(Sides::One(formula)), _) => Ok(formula),
            (Some(_), _) => bail!("`{name}` is a list, and should be one number"),
            (None, _) => {
                (argument.and_then(|argument| argument.value.as_ref())).with_context(|| match self
                    .description
                    .cases
                    .is_empty()
                {
                    true => format!("no argument that is one number is named `{name}`"),
                    false => format!("the case gives no `{name}`"),
                })
            }
        }
    }
}

fn size(value: f64, least: u32) -> Result<u32> {
    ensure!(
        value.fract() == 0.0,
        "{value} is not a whole number: round it with ceil(…) or floor(…)"
    );
    ensure!(
        (least.into()..=MOST_VALUES.into()).contains(&value),
        "it is {value}, and must be from {least} to {MOST_VALUES}"
    );
    Ok(value as u32)
}

fn random(argument: &Argument, number: Number, range: [f64; 2]) -> Result<Fill> {
    let whole = argument.whole || !number.is_float();
    for end in range {
        number.fit(end)?;
        ensure!(end.is_finite(), "{end} cannot be one of its ends");
        ensure!(!whole || end.fract() == 0.0, "{end} is not a whole number");
    }
    ensure!(range[0] <= range[1], "give the lowest value first");
    Ok(Fill::Random {
        range,
        whole,
        sorted: argument.sorted,
    })
}
