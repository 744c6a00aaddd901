//! Arithmetic on a case's numbers: `+ - * / %`, brackets, `ceil`, `floor`, `min` and `max`.

use anyhow::{bail, ensure, Context, Result};
use serde::Deserialize;

/// No size needs more, and it bounds how deep brackets can go.
const LONGEST: usize = 200;

/// A number, or text such as `ceil(n / 256)`. Division keeps its fraction.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a number, or a formula in quotes")]
pub enum Formula {
    /// It needs no working out.
    Number(f64),
    /// It does.
    Text(String),
}

/// Gives the number that a name stands for.
pub(crate) type Names<'a> = &'a dyn Fn(&str) -> Result<f64>;

impl Formula {
    pub(crate) fn work_out(&self, names: Names) -> Result<f64> {
        let text = match self {
            Self::Number(number) => return Ok(*number),
            Self::Text(text) => text,
        };
        ensure!(text.len() <= LONGEST, "the formula is too long");
        let mut reader = Reader { rest: text, names };
        let whole = reader.sum().and_then(|value| match reader.rest.trim() {
            "" => Ok(value),
            rest => bail!("expected one of + - * / % before `{rest}`"),
        });
        whole.with_context(|| format!("in `{text}`"))
    }
}

struct Reader<'a> {
    rest: &'a str,
    names: Names<'a>,
}

impl<'a> Reader<'a> {
    /// Takes the next character, if it is one of `signs`.
    fn take(&mut self, signs: &str) -> Option<char> {
        self.rest = self.rest.trim_start();
        let sign = self.rest.chars().next().filter(|&c| signs.contains(c))?;
        self.rest = &self.rest[1..];
        Some(sign)
    }

    fn sum(&mut self) -> Result<f64> {
        let mut sum = self.product()?;
        while let Some(sign) = self.take("+-") {
            let term = self.product()?;
            sum += if sign == '+' { term } else { -term };
        }
        Ok(sum)
    }

    fn product(&mut self) -> Result<f64> {
        let mut product = self.factor()?;
        while let Some(sign) = self.take("*/%") {
            let factor = self.factor()?;
            ensure!(sign == '*' || factor != 0.0, "it divides by zero");
            match sign {
                '*' => product *= factor,
                '/' => product /= factor,
                _ => product %= factor,
            }
        }
        Ok(product)
    }

    fn factor(&mut self) -> Result<f64> {
        if self.take("-").is_some() {
            return Ok(-self.factor()?);
        }
        let word = self.word();
        if self.take("(").is_some() {
            return self.call(word);
        }
        match word.chars().next() {
            None if self.rest.is_empty() => bail!("it ends too soon"),
            None => bail!("expected a number or a name before `{}`", self.rest),
            Some('0'..='9' | '.') => (word.parse().ok()).context(format!("`{word}` is no number")),
            Some(_) => (self.names)(word),
        }
    }

    fn word(&mut self) -> &'a str {
        let is_outside = |c: char| !c.is_ascii_alphanumeric() && !"._".contains(c);
        let word;
        (word, self.rest) =
            (self.rest).split_at(self.rest.find(is_outside).unwrap_or(self.rest.len()));
        word
    }

    /// What follows a `(`. Plain brackets are a function with no name.
    fn call(&mut self, function: &str) -> Result<f64> {
        let mut values = vec![self.sum()?];
        while self.take(",").is_some() {
            values.push(self.sum()?);
        }
        self.take(")").context("a `)` is missing")?;
        Ok(match (function, &values[..]) {
            ("", &[x]) => x,
            ("ceil", &[x]) => x.ceil(),
            ("floor", &[x]) => x.floor(),
            ("min", &[x, y]) => x.min(y),
            ("max", &[x, y]) => x.max(y),
            _ => bail!("the functions are ceil(x), floor(x), min(x, y) and max(x, y)"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn work_out(text: &str) -> Result<f64> {
        Formula::Text(text.into())
            .work_out(&|name| (name == "n").then_some(10.0).context("unknown"))
    }

    #[test]
    fn it_is_ordinary_arithmetic() {
        for (text, value) in [
            ("2 + 3 * n", 32.0),
            ("(2+3)*n", 50.0),
            ("n - 3 - 2", 5.0),
            ("n / 4 / 2", 1.25),
            (" -n % 4 ", -2.0),
            ("max(1, ceil(n / 4)) + min(floor(2.5), 1e3)", 5.0),
        ] {
            assert_eq!(work_out(text).unwrap(), value, "{text}");
        }
    }

    #[test]
    fn each_mistake_is_named() {
        for (text, words) in [
            ("", "ends too soon"),
            ("n +", "ends too soon"),
            ("2n", "`2n` is no number"),
            ("n × 2", "before `× 2`"),
            ("n ** 2", "before `* 2`"),
            ("(n", "`)` is missing"),
            ("sqrt(n)", "the functions are"),
            ("n / 0", "divides by zero"),
            ("m", "in `m`: unknown"),
            (&"(".repeat(9999), "too long"),
        ] {
            let error = format!("{:#}", work_out(text).unwrap_err());
            assert!(error.contains(words), "{text}: {error}");
        }
    }
}
