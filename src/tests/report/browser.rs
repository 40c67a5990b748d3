//! The page in headless Chromium, which opens local files only.

use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};

use crate::library::{full_of_markup, road};
use crate::{FIELD, SHIP, TOWN, between, page};

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
    --disable-background-networking --disable-component-update --enable-logging=stderr \
    --virtual-time-budget=60000 --dump-dom";

/// The document after a minute on the browser's clock, which passes at once.
fn rendered(html: &str, fragment: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("page.html");
    fs::write(&file, html).unwrap();
    let mut chromium = Command::new(env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    chromium.args(FLAGS.split_whitespace());
    chromium.arg(format!(
        "--user-data-dir={}",
        folder.path().join("profile").display()
    ));
    // Chromium's sandbox refuses to start as root, who would own the file just written.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&fs::metadata(&file).unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    let output = chromium
        .arg(format!("file://{}{fragment}", file.display()))
        .output();
    let output = output.expect("chromium is on the PATH, or CHROMIUM names it");
    // Script errors, bad SVG and refused loads all go to the console.
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && !log.contains(":CONSOLE"),
        "{log}"
    );
    String::from_utf8(output.stdout).unwrap()
}

pub const PHONE: u32 = 390;
pub const DESK: u32 = 1200;

/// What the body `script` of an async JavaScript function returns in each page, shown `width` pixels
/// wide, and as high as a phone's screen is under the browser's bars.
///
/// Chromium is slow to start and has no window as narrow as a phone, so the pages are frames of one.
pub fn probed<const N: usize>(pages: [(&str, u32); N], script: &str) -> [Value; N] {
    let helpers = include_str!("probe.js");
    let frames = pages.iter().enumerate().map(|(i, (html, width))| {
        let html =
            format!("{html}<script>{helpers}report({i}, async () => {{ {script} }})</script>");
        let html = html.replace('&', "&amp;").replace('"', "&quot;");
        format!(r#"<iframe width="{width}" height="664" srcdoc="{html}"></iframe>"#)
    });
    let host = format!(
        "<!doctype html><meta charset=utf-8><script>results = []; onload = async () => \
        document.body.textContent = JSON.stringify(await Promise.all(results))</script><body>{}",
        frames.collect::<String>()
    );
    let dom = rendered(&host, "");
    let results: Vec<Value> = serde_json::from_str(between(&dom, "<body>", "</body>")[0]).unwrap();
    results.try_into().unwrap()
}

fn counter(dom: &str) -> &str {
    between(dom, "<output id=\"counter\">", "<")[0]
}

#[test]
#[ignore = "needs Chromium"]
fn each_puzzle_plays_to_its_end() {
    for (input, args, end) in [
        (SHIP, "nonary --compare", "2 / 2"),
        (TOWN, "santa --elves 9", "32 / 32"),
        (FIELD, "wildfire", "2 / 2"),
    ] {
        let dom = rendered(&page(input, args).1, "");
        assert_eq!(counter(&dom), end);
        assert!(
            dom.contains(">Play<") && !dom.contains(" future\""),
            "{args}"
        );
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_link_opens_the_picture_at_its_step() {
    let dom = rendered(&page(FIELD, "wildfire").1, "#step=1");
    assert_eq!(between(&dom, "aria-current=\"step\">", "<"), ["1 s: down"]);
    assert_eq!(between(&dom, "class=\"fire", "\""), ["", "", " future"]);
    assert!(dom.contains("translate(2px, 3px)"));
}

#[test]
#[ignore = "needs Chromium"]
fn a_change_of_the_link_goes_to_its_step() {
    let html = page(TOWN, "santa --elves 9").1;
    let script = r##"<script>setTimeout(() => (location.hash = "#step=7"), 1000)</script>"##;
    assert_eq!(counter(&rendered(&(html + script), "")), "7 / 32");
}

#[test]
#[ignore = "needs Chromium"]
fn what_the_reader_scrolls_stays_there_until_they_choose_a_step() {
    let html = page("200*300", "santa --elves 10").1;
    let [result] = probed(
        [(&html, PHONE)],
        r##"const places = () => [one(".stage").scrollLeft, one(".steps").scrollTop];
        await wait(3000);
        const hasFollowed = places().every((it) => it > 0);
        one(".stage").scrollLeft = one(".steps").scrollTop = 30;
        await wait(40000);
        const left = [places(), one("#counter").textContent];
        goTo(300);
        return [hasFollowed, left, isInView(one(".now"))];"##,
    );
    assert_eq!(result, json!([true, [[30, 30], "540 / 540"], true]));
}

#[test]
#[ignore = "needs Chromium"]
fn the_buttons_step_through_the_states() {
    let html = statesearch::Search::new(&road(5))
        .report("Road")
        .unwrap()
        .to_html();
    let clicks = "<script>for (const id of ['next', 'next', 'next', 'back']) document.getElementById(id).click()</script>";
    let dom = rendered(&(html + clicks), "");
    assert_eq!(
        (counter(&dom), between(&dom, "<pre class=\"state\">", "<")),
        ("2 / 5", vec!["2"])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn markup_in_labels_makes_no_elements() {
    let dom = rendered(&full_of_markup(), "");
    assert!(!dom.contains("<img") && between(&dom, "<title>", "<")[0].starts_with("&lt;img"));
    assert_eq!(counter(&dom), "2 / 2");
}
