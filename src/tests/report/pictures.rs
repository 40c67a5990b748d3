//! Large pictures and small screens, in a browser.

use serde_json::json;

use crate::browser::{DESK, PHONE, probed};
use crate::kit::fields::Grid;
use crate::kit::ships::Ship;
use crate::{SHIP, page};

#[test]
#[ignore = "needs Chromium"]
fn the_pause_button_is_one_line() {
    let html = page(SHIP, "nonary").1;
    let script = r##"goTo(0); one("#play").click();
        const text = document.createRange(); text.selectNodeContents(one("#play"));
        return [one("#play").textContent, text.getClientRects().length, one("#play").scrollWidth - one("#play").clientWidth];"##;
    for result in probed([(&html, DESK), (&html, PHONE), (&html, 280)], script) {
        assert_eq!(result, json!(["Pause", 1, 0]));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_large_maze_has_its_true_walls_and_can_be_zoomed() {
    let maze = Grid::random(&mut fastrand::Rng::with_seed(1), (301, 301), 0.0, 0.3);
    let [result] = probed(
        [(&page(&maze.text(), "wildfire").1, PHONE)],
        r##"const pen = Object.assign(document.createElement("canvas"), { width: 301, height: 301 }).getContext("2d");
        pen.translate(0, 0.5);
        every(".wall").forEach((wall) => pen.stroke(new Path2D(wall.getAttribute("d"))));
        const pixels = pen.getImageData(0, 0, 301, 301).data.filter((_, i) => i % 4 === 3);
        const cell = () => one(".wheat").getBoundingClientRect().width / 301;
        const opening = cell();
        for (let i = 0; i < 9; i++) one("#in").click();
        const closest = cell();
        one("#fit").click();
        const hidden = one(".stage").scrollWidth - one(".stage").clientWidth;
        return { walls: [...pixels].map((ink) => (ink === 255 ? "#" : ".")).join(""), opening, closest, hidden };"##,
    );
    let drawn = result["walls"].as_str().unwrap().bytes();
    assert!(
        drawn
            .map(|it| it == b'#')
            .eq(maze.cells.iter().map(|&it| it == b'#'))
    );
    let [opening, closest] = ["opening", "closest"].map(|key| result[key].as_f64().unwrap());
    assert!(opening > 1.99 && closest > 20.0, "{opening} {closest}");
    assert_eq!(result["hidden"], 0);
}

#[test]
#[ignore = "needs Chromium"]
fn every_second_of_a_long_route_is_a_step_and_the_view_follows_the_player() {
    let maze = Grid::winding(21);
    let seconds = maze.two_passes().unwrap();
    assert!(seconds > 170);
    let [result] = probed(
        [(&page(&maze.text(), "wildfire").1, PHONE)],
        r##"goTo(0);
        for (let i = 0; i < 3; i++) one("#in").click();
        const [player, places] = [one("[data-places]"), new Set()];
        let lost = 0;
        for (let second = 1; second <= one("#step").max; second++) {
          goTo(second);
          places.add(player.style.transform);
          lost += !isInView(player) || !words("[aria-current]")[0].startsWith(`${second} s`);
        }
        return [places.size, lost, one(".stage").scrollTop > 0];"##,
    );
    assert_eq!(result, json!([seconds, 0, true]));
}

#[test]
#[ignore = "needs Chromium"]
fn the_whole_timeline_can_be_reached_with_every_elf_named() {
    let crowd = page("60*90", "santa --elves 30").1;
    let long = page("200*300", "santa --elves 10").1;
    let results = probed(
        [
            (&crowd, DESK),
            (&crowd, PHONE),
            (&long, DESK),
            (&long, PHONE),
        ],
        r##"goTo(one("#step").max);
        const names = every(".stage text").filter((it) => it.textContent.startsWith("elf "));
        const end = [words("[aria-current]")[0], isInView(one(".now"))];
        const boxes = names.map(boxOf);
        const overlaps = boxes.filter((box, i) => i > 0 && box.top < boxes[i - 1].bottom).length;
        const named = new Set();
        for (const top of [0, 100, 200, 300, 400]) {
          one(".stage").scrollTop = top;
          one(".stage").onscroll();
          names.filter((it) => isInView(it) && !it.matches(".cut")).forEach((it) => named.add(it));
        }
        const count = (gift) => words(".steps li").reduce((sum, it) => sum + Number(it.match(`([0-9]+) ${gift}`)?.[1] ?? 0), 0);
        return {
          named: named.size - overlaps,
          end,
          gifts: [count("coal"), count("present")],
          bare: words(".steps li").filter((caption) => !caption.includes(":")).length,
        };"##,
    );
    let cases = [(30, 54, [60, 90]), (10, 540, [200, 300])];
    for (results, (named, seconds, gifts)) in results.chunks(2).zip(cases) {
        let end = json!([format!("{seconds} s: all are back"), true]);
        let expected = json!({ "named": named, "end": end, "gifts": gifts, "bare": 0 });
        assert_eq!(results, [expected.clone(), expected]);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn every_delivery_has_a_bar_that_holds_its_label_for_any_number_of_elves() {
    let pages = [9, 64, 65, 500, u32::MAX].map(|elves| {
        let args = format!("santa --elves {elves}");
        page("100*100+*1+1*", &args).1
    });
    let results = probed(
        pages.each_ref().map(|html| (html.as_str(), PHONE)),
        r#"const [bars, labels] = [every(".gift").map(boxOf), every(".errands text")];
        const holds = (bar, it) => bar.left <= it.left && it.right <= bar.right && bar.top <= it.top && it.bottom <= bar.bottom;
        const sum = (pattern) => labels.reduce((sum, it) => sum + Number(it.textContent.match(pattern)?.[1] ?? 0), 0);
        const kinds = (letter) => new Set(words(".errands text").filter((it) => it[0] === letter)).size;
        return [
          bars.every((bar, i) => holds(bar, boxOf(labels[i]))),
          words(".note").join().includes("rows are merged") ? [sum(/(\d+) coal/), sum(/(\d+) present/)] : [kinds("C"), kinds("P")],
          words("[data-until]"),
        ];"#,
    );
    // Each house numbers its own deliveries from 1.
    for (result, gifts) in results.iter().zip([100, 100, 101, 101, 101]) {
        let houses = ["house 1", "house 2", "house 3"];
        assert_eq!(*result, json!([true, [gifts, gifts], houses]));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_axes_keep_their_size_and_show_whole_labels_at_every_zoom() {
    let pages = [9, 200].map(|elves| page("300*500+20*3", &format!("santa --elves {elves}")).1);
    let results = probed(
        pages.each_ref().map(|html| (html.as_str(), PHONE)),
        r##"const faults = [];
        for (let zoom = 0; zoom < 5; zoom++, one("#in").click()) {
          for (const step of [0, 17, 31]) {
            goTo(step);
            const [view, left, top] = [".stage", "[data-pinned=left] rect", "[data-pinned=top] rect"].map((it) => boxOf(one(it)));
            if (left.right - view.left > 70 || top.height > 50) faults.push(`covered at ${zoom}`);
            const labels = every("[data-pinned=top] text:not(.cut)");
            const isWhole = (it) => it.left > left.right - 2 && it.right < view.right + 2 && it.height > 10 && it.height < 20;
            if (!labels.map(boxOf).every(isWhole)) faults.push(`cut at ${zoom}`);
            if (labels[0].textContent !== "house 1") faults.push(`no house at ${zoom}`);
          }
        }
        return faults;"##,
    );
    assert_eq!(results, [json!([]), json!([])]);
}

#[test]
#[ignore = "needs Chromium"]
fn no_label_of_a_ship_is_hidden() {
    let mut rng = fastrand::Rng::with_seed(1);
    let ships: [_; 32] = std::array::from_fn(|i| match i {
        30 => Ship::from_json(&format!("{:?}", [[1, 0, 0], [2, 0, i64::MAX]].repeat(12))),
        // Nobody escapes, since the only exit is from a room that no door leads to.
        31 => Ship::from_json(&format!(
            "{:?}",
            (0..128)
                .map(|i| if i == 0 {
                    [9, 99, -1]
                } else {
                    [1, i % 7, i % 5]
                })
                .collect::<Vec<_>>()
        )),
        _ => Ship::random(&mut rng, 24, 3 + i as i64 / 2, 8),
    });
    let pages = (ships.each_ref()).map(|ship| page(&ship.text(), "nonary --time-limit 20ms").1);
    let results = probed(
        pages.each_ref().map(|html| (html.as_str(), DESK)),
        r#"goTo(0);
        const [signs, frame] = [every(".door:not(.used) rect").map(boxOf), boxOf(one(".stage svg"))];
        const labels = [...signs, ...every(".room text").map(boxOf)];
        const gap = (at, low, high) => Math.max(low - at, at - high, 0);
        const isUnder = (it, room) =>
          Math.hypot(gap(room.x + room.width / 2, it.left, it.right), gap(room.y + room.height / 2, it.top, it.bottom)) < room.width / 2;
        const rooms = every(".room circle").map(boxOf);
        const isHidden = (it, i) => labels.slice(0, i).some((other) => overlap(it, other)) || rooms.some((room) => isUnder(it, room))
          || it.left < frame.left || it.right > frame.right || it.top < frame.top || it.bottom > frame.bottom;
        return [signs.length, labels.filter(isHidden).length];"#,
    );
    for (ship, result) in ships.iter().zip(results) {
        assert_eq!(result, json!([ship.doors.len(), 0]), "{ship:?}");
    }
}
