//! The manual's bar chart.

const LABEL_WIDTH: f64 = 240.0;
const FULL_BAR: f64 = 360.0;
const ROW: usize = 32;

/// One bar for each percentage.
pub fn bars(rows: &[(&str, f64)]) -> String {
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="680" height="{}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="24" font-size="15" font-weight="bold">Placements that are the best possible</text>
"##,
        ROW * rows.len() + 48
    );
    for (index, (name, percent)) in rows.iter().enumerate() {
        let (top, width) = (40 + ROW * index, FULL_BAR * percent / 100.0);
        let (baseline, colour) = (top + 16, if *name == "highAvailability" { "#1f6feb" } else { "#9aa4b0" });
        svg += &format!(
            r##"<text x="{}" y="{baseline}" text-anchor="end">{name}</text>
<rect x="{LABEL_WIDTH}" y="{top}" width="{FULL_BAR}" height="22" fill="#f0f2f5"/>
<rect x="{LABEL_WIDTH}" y="{top}" width="{width:.1}" height="22" fill="{colour}"/>
<text x="{}" y="{baseline}">{percent:.1}%</text>
"##,
            LABEL_WIDTH - 8.0,
            LABEL_WIDTH + FULL_BAR + 8.0,
        );
    }
    svg + "</svg>\n"
}
