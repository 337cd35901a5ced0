//! The opening of the HTML report, with the chart of its trend.

use super::markup::{blocks, escape, prose, step, table, tag};
use super::summary::{FindingText, Summary, TrendChart};
use super::words;
use crate::analysis::Measure;

// The chart's plot, inside a picture of 420 by 190.
const LEFT: f64 = 56.0;
const WIDTH: f64 = 340.0;
const TOP: f64 = 12.0;
const HEIGHT: f64 = 140.0;

pub(super) fn render(summary: &Summary) -> String {
    let conclusion: String = summary.conclusion.iter().map(|paragraph| prose(paragraph)).collect();
    let mut html =
        format!("<h2>Conclusion</h2><div class=\"conclusion\">{conclusion}</div>\n<h2>Findings, worst first</h2>");
    if summary.findings.is_empty() {
        html += &tag("p", words::NO_FINDINGS);
    }
    html.extend(summary.findings.iter().zip(1..).map(|(one, number)| finding(one, number)));
    html += &blocks(&summary.after_findings);
    let charts: String = summary.trend.iter().map(chart).collect();
    html += &format!(
        "<h2>The trend over revisions</h2>{}<div class=\"charts\">{charts}</div>\n",
        tag("p", summary.trend_remark)
    );
    html + &blocks(&summary.gaps)
}

fn finding(finding: &FindingText, number: usize) -> String {
    let (severity, title) = (finding.severity.name(), tag("h3", &format!("{number}. {}", finding.title)));
    let (owasp, exposures) = (escape(&finding.owasp), table(&finding.exposures));
    let (caption, steps) = (prose(&finding.example_caption), String::from_iter(finding.example.iter().map(step)));
    format!(
        "<section class=\"finding {severity}\">{title}<p>Severity: <b class=\"severity\">{severity}</b> OWASP: {owasp}</p>\n\
         {exposures}{caption}{steps}</section>\n"
    )
}

fn chart(chart: &TrendChart) -> String {
    let x = |index: usize| LEFT + WIDTH * index as f64 / (chart.points.len().max(2) - 1) as f64;
    let y = |share: f64| TOP + HEIGHT * (1.0 - share);
    let mut svg = String::new();
    for percent in [0, 50, 100] {
        let level = y(f64::from(percent) / 100.0);
        svg += &format!(
            "<path class=\"grid\" d=\"M{LEFT} {level}h{WIDTH}\"/><text x=\"{}\" y=\"{}\" text-anchor=\"end\">{percent}%</text>",
            LEFT - 10.0,
            level + 4.0
        );
    }
    for (index, (revision, _)) in chart.points.iter().enumerate() {
        svg += &format!("<text x=\"{:.1}\" y=\"170\" text-anchor=\"middle\">{}</text>", x(index), escape(revision));
    }
    svg += &format!("<text x=\"{}\" y=\"186\" text-anchor=\"middle\">revision</text>", LEFT + WIDTH / 2.0);
    let mut legend = String::new();
    for (which, measure) in Measure::ALL.into_iter().enumerate() {
        let (name, mut line, mut dots) = (measure.name(), String::new(), String::new());
        let mut figures = Vec::new();
        for (index, (revision, rates)) in chart.points.iter().enumerate() {
            let Some(share) = rates[which].share() else { continue };
            let (x, y, figure) = (x(index), y(share), words::fraction_and_unknown(&rates[which]));
            line += &format!("{x:.1},{y:.1} ");
            dots += &format!(
                "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"3.5\">{}</circle>",
                tag("title", &format!("{revision}: {name} {figure}"))
            );
            figures.push(figure);
        }
        if let (Some(first), Some(last)) = (figures.first(), figures.last()) {
            svg += &format!("<g class=\"{name}\"><polyline points=\"{line}\"/>{dots}</g>");
            legend += &format!("<li class=\"{name}\">{name}: from {first} to {last}</li>");
        }
    }
    let title = escape(&chart.title);
    format!(
        "<figure class=\"trend\"><figcaption>{title}</figcaption>\
         <svg viewBox=\"0 0 420 190\" role=\"img\" aria-label=\"The trend of {title}\">{svg}</svg><ul>{legend}</ul></figure>\n"
    )
}
