//! The manual's bar chart.

use crate::contender::Contender;
use crate::trials::Share;

const LABEL_WIDTH: f64 = 180.0;
const FULL_BAR: f64 = 420.0;
const ROW: usize = 32;

/// A title, and a percentage for each contender.
pub struct Panel {
    title: &'static str,
    bars: Vec<(Contender, f64)>,
}

impl Panel {
    pub fn new(title: &'static str, contenders: &[Contender], share: impl Fn(Contender) -> Share) -> Self {
        Self { title, bars: contenders.iter().map(|&contender| (contender, share(contender).percent())).collect() }
    }
}

/// The panels, one below the other.
pub fn draw(panels: &[Panel]) -> String {
    let (mut shapes, mut top) = (String::new(), 8);
    for Panel { title, bars } in panels {
        shapes += &format!("<text x=\"12\" y=\"{}\" font-size=\"15\" font-weight=\"bold\">{title}</text>\n", top + 18);
        for &(contender, percent) in bars {
            top += ROW;
            shapes += &bar(top, contender, percent);
        }
        top += ROW + 8;
    }
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="680" height="{top}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="#fff"/>
{shapes}</svg>
"##
    )
}

fn bar(top: usize, contender: Contender, percent: f64) -> String {
    let (name, baseline, width) = (contender.name(), top + 16, FULL_BAR * percent / 100.0);
    let colour = if contender == Contender::HighAvailability { "#1f6feb" } else { "#9aa4b0" };
    format!(
        r##"<text x="{}" y="{baseline}" text-anchor="end">{name}</text>
<rect x="{LABEL_WIDTH}" y="{top}" width="{FULL_BAR}" height="22" fill="#f0f2f5"/>
<rect x="{LABEL_WIDTH}" y="{top}" width="{width:.1}" height="22" fill="{colour}"/>
<text x="{}" y="{baseline}">{percent:.1}%</text>
"##,
        LABEL_WIDTH - 8.0,
        LABEL_WIDTH + FULL_BAR + 8.0,
    )
}
