use super::layout::area;
use super::*;
use crate::random::Random;

const TIGHT: Rules = Rules {
    max_size: 64,
    gap: 0,
    border: 0,

    power_of_two: false,
};

fn rects(page: &Page, sizes: &[[u32; 2]]) -> Vec<Rect> {
    let rect = |placement: &Placement| match sizes[placement.piece] {
        [width, height] if placement.rotated => Rect::new(placement.position, [height, width]),
        size => Rect::new(placement.position, size),
    };
    page.placements.iter().map(rect).collect()
}

fn on_one_page(pages: &[Page], group: &[usize]) -> bool {
    let holds = |page: &Page| group.iter().all(|&piece| page.find(piece).is_some());
    pages.iter().any(holds)
}

fn assert_keeps_rules(page: &Page, sizes: &[[u32; 2]], rules: &Rules) {
    let rects = rects(page, sizes);
    for (index, one) in rects.iter().enumerate() {
        assert!(one.x.min(one.y) >= rules.border);
        for other in &rects[..index] {
            let before =
                |a: &Rect, b: &Rect| a.right() + rules.gap <= b.x || a.bottom() + rules.gap <= b.y;
            assert!(
                before(one, other) || before(other, one),
                "{one:?} {other:?}"
            );
        }
    }
    let reach =
        [Rect::right, Rect::bottom].map(|edge| rects.iter().copied().map(edge).max().unwrap());
    for (side, reach) in page.size.into_iter().zip(reach) {
        let needed = reach + rules.border;
        assert_eq!(
            side,
            if rules.power_of_two {
                needed.next_power_of_two()
            } else {
                needed
            }
        );
        assert!(side <= rules.max_size);
    }
}

#[test]
fn pieces_never_overlap_or_overflow_and_keep_their_gap_and_their_groups() {
    for seed in 0..200 {
        let mut random = Random(seed);
        let rules = Rules {
            max_size: 24 + random.below(200),
            gap: random.below(6),
            border: random.below(3),

            power_of_two: random.below(3) == 0,
        };
        let longest = 1 + random.below(rules.largest_page() - 2 * rules.border);
        let count = 1 + random.below(60);
        let sizes: Vec<[u32; 2]> = (0..count)
            .map(|_| [0; 2].map(|_| 1 + random.below(longest)))
            .collect();
        let groups: Vec<Vec<usize>> = (0..random.below(6))
            .map(|_| {
                (0..=random.below(7))
                    .map(|_| random.below(count) as usize)
                    .collect()
            })
            .collect();

        let may_turn: Vec<bool> = sizes.iter().map(|_| random.below(2) == 0).collect();
        let pages = pack(&sizes, &may_turn, &groups, &rules);
        let mut placed = pages.iter().flat_map(|page| &page.placements);
        assert!(placed.all(|placed| may_turn[placed.piece] || !placed.rotated));
        pages
            .iter()
            .for_each(|page| assert_keeps_rules(page, &sizes, &rules));
        for piece in 0..sizes.len() {
            let copies = pages
                .iter()
                .filter(|page| page.find(piece).is_some())
                .count();
            let holders = groups.iter().filter(|group| group.contains(&piece)).count();
            assert!((1..=holders.max(1)).contains(&copies), "seed {seed}");
        }
        for mut group in groups {
            group.sort_unstable();
            group.dedup();
            let alone: Vec<[u32; 2]> = group.iter().map(|&piece| sizes[piece]).collect();
            let fits = pack(&alone, &[false; 1000], &[], &rules).len() == 1;
            assert!(!fits || on_one_page(&pages, &group), "seed {seed}");
        }
    }
}

#[test]
fn pieces_that_tile_a_page_exactly_take_one_page() {
    let pages = pack(&[[16, 8]; 32], &[false; 32], &[], &TIGHT);
    assert_eq!(
        pages.iter().map(|page| page.size).collect::<Vec<_>>(),
        [[64, 64]]
    );
}

#[test]
fn a_piece_is_stored_twice_only_to_keep_two_groups_whole() {
    let sizes = [[32, 32]; 7];
    let copies = |groups: &[Vec<usize>]| {
        let pages = pack(&sizes, &vec![false; sizes.len()], groups, &TIGHT);
        assert!(groups.iter().all(|group| on_one_page(&pages, group)));
        pages.iter().filter(|page| page.find(0).is_some()).count()
    };
    assert_eq!(copies(&[vec![0, 1], vec![0, 5, 6]]), 1);
    assert_eq!(copies(&[vec![0, 1, 2, 3], vec![0, 4, 5, 6]]), 2);
}

#[test]
fn many_mixed_pieces_fill_their_pages() {
    let mut random = Random(1);
    let sizes: Vec<[u32; 2]> = (0..900)
        .map(|_| [0; 2].map(|_| 8 + random.below(90)))
        .collect();

    let pages = pack(
        &sizes,
        &vec![false; sizes.len()],
        &[],
        &Rules {
            max_size: 1024,
            ..TIGHT
        },
    );
    let used: u64 = sizes.into_iter().map(area).sum();
    let total: u64 = pages.iter().map(|page| area(page.size)).sum();
    assert!(used * 100 >= total * 95, "{used} of {total}");
}
