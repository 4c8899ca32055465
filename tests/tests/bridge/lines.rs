//! `LineBuffer`.

use mcp_wire::Decoder;
use mcp_wire::bridge::{Limits, LineBuffer};

const END: usize = 64 << 10;

#[test]
fn however_a_stream_is_cut_a_line_is_whole_or_too_long_with_both_its_ends() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let limit = [10, 1000, 3 * END][random.usize(..3)];
        let lengths = [
            0,
            1,
            limit - 1,
            limit,
            limit + 1,
            limit + 2 * END + 4,
            9 * END,
        ];
        let lines = Vec::from_iter((0..6).map(|_| {
            let mut line = vec![0; lengths[random.usize(..lengths.len())]];
            random.fill(&mut line);
            Vec::from_iter(line.into_iter().map(|it| it | 0x20))
        }));
        let stream = lines
            .iter()
            .map(|it| [it, [&b"\n"[..], b"\r\n"][random.usize(..2)]].concat());
        let stream = Vec::from_iter(stream).concat();

        let mut buffer =
            LineBuffer::new(&Limits::new().with_decoder(Decoder::new().with_max_bytes(limit)));
        let mut found = Vec::new();
        for mut chunk in stream.chunks([7, 4096, END, usize::MAX][random.usize(..4)]) {
            while let Some(line) = buffer.next_line(&mut chunk) {
                found.push(line.to_vec());
            }
        }
        assert_eq!(found.len(), lines.len(), "seed {seed}");
        for (found, line) in found.iter().zip(&lines) {
            let end = line.len().min(END);
            let has_ends =
                found.starts_with(&line[..end]) && found.ends_with(&line[line.len() - end..]);
            let is_cut = (limit + 1..limit + 4 * END).contains(&found.len()) && has_ends;
            assert!(
                if line.len() > limit {
                    is_cut
                } else {
                    found == line
                },
                "seed {seed}"
            );
        }
    }
}
