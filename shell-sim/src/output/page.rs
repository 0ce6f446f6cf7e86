//! A report as one page that needs nothing else. The page's script draws it from the command's JSON.

pub(super) fn render(json: &str) -> String {
    // Nothing in the data may end the element that holds it.
    let data = json.replace('<', "\\u003c");
    let (before, after) = include_str!("page/page.html").split_once("{{data}}").unwrap_or_default();
    let before = before.replace("{{style}}", include_str!("page/page.css"));
    [before, data, after.replace("{{script}}", include_str!("page/page.js"))].concat()
}
