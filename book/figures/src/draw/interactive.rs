//! A figure that the reader changes. Every frame is drawn here, and `book/theme/scripts/figures.js`
//! only picks one. Frames have most of their SVG elements in common, so each element is stored once.

use super::words::prose;
use book_svg::{escape, Drawing};
use serde_json::{json, Map, Value};

pub struct Interactive {
    pub controls: Vec<Control>,
    /// One for each way to set the controls.
    pub scenes: Vec<Scene>,
}

/// A control's label, what it offers, and the value with which it starts.
pub enum Control {
    /// Its value counts the options from 0.
    Menu(&'static str, Vec<String>, usize),
    /// Its value is from 1 to the given number.
    Slider(&'static str, usize, usize),
}

pub struct Scene {
    /// The value of each control.
    pub values: Vec<usize>,
    /// If there are several, the reader steps through them.
    pub frames: Vec<Frame>,
}

pub struct Frame {
    pub drawing: Drawing,
    /// What the frame shows, in a sentence or two. Backticks mark code.
    pub says: String,
}

impl Scene {
    /// A scene with no steps.
    pub fn single(values: Vec<usize>, drawing: Drawing, says: String) -> Self {
        Self {
            values,
            frames: vec![Frame { drawing, says }],
        }
    }
}

impl Interactive {
    /// The page holds the last step, which shows the most, for a reader with no scripts. The
    /// script shows the controls, and starts from the first step.
    pub(super) fn html(&self, svg: impl Fn(&Drawing) -> String) -> String {
        let values: Vec<usize> = self.controls.iter().map(Control::value).collect();
        let scene = (self.scenes.iter().find(|scene| scene.values == values))
            .expect("there is a scene for the controls' first values");
        let frame = scene.frames.last().expect("a scene has a frame");
        let mut controls: String = self.controls.iter().map(Control::html).collect();
        if self.scenes.iter().any(|scene| scene.frames.len() > 1) {
            controls += &stepper(scene);
        }
        format!(
            "<div class=\"controls\" hidden>\n{controls}</div>\n{}\
             <p aria-live=\"polite\">{}</p>\n\
             <script type=\"application/json\">{}</script>\n",
            svg(&frame.drawing),
            prose(&frame.says),
            self.data()
        )
    }

    fn data(&self) -> Value {
        let mut parts = Vec::new();
        let mut scenes = Map::new();
        for scene in &self.scenes {
            let mut frames = Vec::new();
            for frame in &scene.frames {
                let index = |part| index_of(part, &mut parts);
                let indices: Vec<usize> = frame.drawing.parts.iter().map(index).collect();
                frames.push(json!([ranges(&indices), prose(&frame.says)]));
            }
            let key: Vec<String> = scene.values.iter().map(usize::to_string).collect();
            scenes.insert(key.join(","), frames.into());
        }
        json!({ "parts": parts, "scenes": scenes })
    }
}

impl Control {
    fn value(&self) -> usize {
        match self {
            Self::Menu(.., value) | Self::Slider(.., value) => *value,
        }
    }

    fn html(&self) -> String {
        match self {
            Self::Menu(label, options, value) => {
                let option = |(index, text): (usize, &String)| {
                    let selected = if index == *value { " selected" } else { "" };
                    let text = escape(text);
                    format!("<option value=\"{index}\"{selected}>{text}</option>")
                };
                let options: String = options.iter().enumerate().map(option).collect();
                let menu = format!("<select data-pick autocomplete=\"off\">{options}</select>");
                format!("<label>{} {menu}</label>\n", escape(label))
            }
            Self::Slider(label, most, value) => slider(label, "data-pick", *most, *value),
        }
    }
}

fn slider(label: &str, role: &str, most: usize, value: usize) -> String {
    format!(
        "<label>{} <input type=\"range\" {role} autocomplete=\"off\" min=\"1\" max=\"{most}\" \
         value=\"{value}\"><span aria-hidden=\"true\"></span></label>\n",
        escape(label)
    )
}

fn stepper(scene: &Scene) -> String {
    let button = |by, text| format!("<button type=\"button\" data-by=\"{by}\">{text}</button>");
    let slider = slider("Step", "data-step", scene.frames.len(), 1);
    let (back, next) = (button(-1, "Back"), button(1, "Next"));
    format!("{slider}<span>{back} {next}</span>\n")
}

/// Where `part` is in `parts`, to which it is added if it is new.
fn index_of<'a>(part: &'a String, parts: &mut Vec<&'a String>) -> usize {
    (parts.iter().position(|&known| known == part)).unwrap_or_else(|| {
        parts.push(part);
        parts.len() - 1
    })
}

/// 0, 1, 2 and 7 become "0-2,7".
fn ranges(indices: &[usize]) -> String {
    let range = |run: &[usize]| match run.len() {
        1 => run[0].to_string(),
        length => format!("{}-{}", run[0], run[length - 1]),
    };
    let runs = indices.chunk_by(|a, b| a + 1 == *b);
    runs.map(range).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frame(parts: &[&str], says: &str) -> Frame {
        let parts = parts.iter().map(|&part| part.into()).collect();
        let (drawing, says) = (Drawing { parts }, says.into());
        Frame { drawing, says }
    }

    fn two_scenes() -> Interactive {
        let scene = |value, frames| Scene {
            values: vec![value],
            frames,
        };
        let steps = vec![
            frame(&["a", "b", "d"], "y"),
            frame(&["c", "a"], "</script>"),
        ];
        Interactive {
            controls: vec![Control::Slider("Size", 2, 2)],
            scenes: vec![
                scene(1, vec![frame(&["a", "b", "c"], "x")]),
                scene(2, steps),
            ],
        }
    }

    #[test]
    fn frames_share_their_parts_and_keep_their_order() {
        let expected = json!({
            "parts": ["a", "b", "c", "d"],
            "scenes": {
                "1": [["0-2", "x"]],
                "2": [["0-1,3", "y"], ["2,0", "&#60;/script&#62;"]],
            },
        });
        assert_eq!(two_scenes().data(), expected);
    }

    #[test]
    fn without_a_script_the_page_shows_the_last_step_and_no_controls() {
        let html = two_scenes().html(|drawing| format!("[{}]", drawing.parts.concat()));
        assert!(html.starts_with("<div class=\"controls\" hidden>"));
        assert!(html.contains("[ca]<p aria-live=\"polite\">&#60;/script&#62;</p>"));
    }
}
