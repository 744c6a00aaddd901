//! Both sides of a call: passing and receiving arguments and results.

use super::code::Kind;
use super::copies::Source;
use super::function::Writer;
use super::memory::Span;
use super::operands::Place;
use super::signatures::{self, declaration, parameter_name, RESULT};
use super::symbol;
use crate::error::{Error, Result};
use crate::ir::{Parameter, Space, Type, Typed, Value};

/// The parameter, argument or result of this name.
fn named(name: &str, align: u64) -> Span {
    let place = Place {
        space: Space::Parameter,
        base: name.into(),
        offset: 0,
    };
    Span::new(place, align)
}

impl<'a> Writer<'_, 'a> {
    pub fn receive_parameters(&mut self) -> Result<()> {
        let signature = self.function.signature.as_ref().map_err(Error::clone)?;
        for (index, parameter) in signature.parameters.iter().enumerate() {
            let scalars = self.receive(parameter, &parameter_name(self.function, index))?;
            self.values.insert(parameter.name, scalars);
        }
        Ok(())
    }

    fn receive(&mut self, parameter: &Parameter<'a>, name: &str) -> Result<Vec<String>> {
        let Parameter { ty, by_value, .. } = parameter;
        let space = self.space_of_local(parameter.name, ty);
        let Some((size, align)) = *by_value else {
            let scalars = self.load_from(&named(name, ty.align()), ty)?;
            return Ok(match (space, ty) {
                (Space::Global, Type::Pointer(Space::Generic)) => {
                    vec![(self.code).compute(Kind::B64, "cvta.to.global.u64", &[&scalars[0]])]
                }
                _ => scalars,
            });
        };
        // It is read where it is.
        if space == Space::Parameter {
            return Ok(vec![name.into()]);
        }
        let mut original = named(name, align);
        if !self.function.is_kernel {
            original.place.base = self.load_from(&named(name, 8), ty)?.concat();
            original.place.space = Space::Generic;
        }
        let own = Place {
            space,
            base: self.allocate(size, align),
            offset: 0,
        };
        self.copy(
            &Span::new(own.clone(), align),
            &Source::Memory(original),
            size,
            false,
        )?;
        Ok(vec![own.base])
    }

    pub fn give_result(&mut self, value: &Typed<'a>) -> Result<()> {
        let scalars = self.scalars(value)?;
        self.store_to(&named(RESULT, value.ty.align()), &value.ty, &scalars)
    }

    pub fn call(
        &mut self,
        callee: &Typed<'a>,
        arguments: &[Typed<'a>],
        ty: &Type,
    ) -> Result<Vec<String>> {
        let values = arguments.iter().map(|argument| self.scalars(argument));
        let values = values.collect::<Result<Vec<_>>>()?;
        let (target, prototype) = match callee.value {
            Value::Global(name) => (symbol(self.module, name, self.references)?, None),
            _ => (self.scalar(callee)?, Some(self.code.label())),
        };
        self.code.line("{");
        let names: Vec<String> = (0..arguments.len())
            .map(|index| format!("param{index}"))
            .collect();
        for ((Typed { ty, .. }, scalars), name) in arguments.iter().zip(values).zip(&names) {
            self.code.emit(&declaration(ty, name), &[]);
            self.store_to(&named(name, ty.align()), ty, &scalars)?;
        }
        let mut operands = vec![target, format!("({})", names.join(", "))];
        if *ty != Type::Void {
            self.code.emit(&declaration(ty, "retval0"), &[]);
            operands.insert(0, "(retval0)".into());
        }
        if let Some(label) = prototype {
            let types: Vec<_> = arguments
                .iter()
                .map(|it| declaration(&it.ty, "_"))
                .collect();
            let (result, types) = (signatures::result(ty, "_"), types.join(", "));
            (self.code).line(&format!("{label}: .callprototype {result}_ ({types});"));
            operands.push(label);
        }
        self.code.emit("call", &[&operands.join(", ")]);
        let result = self.load_from(&named("retval0", ty.align()), ty)?;
        self.code.line("}");
        Ok(result)
    }
}
