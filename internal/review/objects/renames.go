package objects

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"path"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// As in git: how alike a rename's two sides must be, and how many pairs are tried.
const (
	leastSimilarity = 0.5
	mostPairs       = 1000 * 1000
)

// pairRenames joins deleted and added files into renames, the identical first and
// then the most alike, and returns them with those that are left.
func (s *source) pairRenames(deleted, added []edit) ([]edit, error) {
	used := make([]bool, len(deleted))
	pair := func(d, a int) {
		if !used[d] && added[a].oldPath == "" {
			used[d], added[a].oldPath, added[a].from = true, deleted[d].path, deleted[d].from
		}
	}
	sameName := func(d, a int) bool { return path.Base(deleted[d].path) == path.Base(added[a].path) }
	regular := func(e entry) bool { return e.mode.IsFile() && e.mode != filemode.Symlink }

	identical := map[[20]byte][]int{}
	for d, e := range deleted {
		identical[e.from.id] = append(identical[e.from.id], d)
	}
	for a, e := range added {
		free := slices.DeleteFunc(identical[e.to.id], func(d int) bool { return used[d] })
		if identical[e.to.id] = free; len(free) > 0 {
			d := free[max(slices.IndexFunc(free, func(d int) bool { return sameName(d, a) }), 0)]
			if regular(deleted[d].from) == regular(e.to) {
				pair(d, a)
			}
		}
	}

	var from, to []int
	for d, e := range deleted {
		if !used[d] && regular(e.from) {
			from = append(from, d)
		}
	}
	for a, e := range added {
		if e.oldPath == "" && regular(e.to) {
			to = append(to, a)
		}
	}
	if n := len(from) * len(to); n > 0 && n <= mostPairs {
		matches, err := s.alike(deleted, added, from, to)
		if err != nil {
			return nil, err
		}
		for _, m := range matches {
			pair(m.deleted, m.added)
		}
	}
	for d, e := range deleted {
		if !used[d] {
			added = append(added, e)
		}
	}
	return added, nil
}

type match struct {
	deleted, added int
	similarity     float64
}

// alike scores pairs by the bytes that they share, as a share of the larger file.
func (s *source) alike(deleted, added []edit, from, to []int) ([]match, error) {
	type holder struct{ file, bytes int }
	seed, holders, sizes := maphash.MakeSeed(), map[uint64][]holder{}, map[int]int{}
	for _, d := range from {
		pieces, size, err := s.pieces(seed, deleted[d].from)
		if sizes[d] = size; err != nil {
			return nil, err
		}
		for piece, n := range pieces {
			holders[piece] = append(holders[piece], holder{d, n})
		}
	}
	var matches []match
	for _, a := range to {
		pieces, size, err := s.pieces(seed, added[a].to)
		if err != nil {
			return nil, err
		}
		shared := map[int]int{}
		for piece, n := range pieces {
			for _, h := range holders[piece] {
				shared[h.file] += min(n, h.bytes)
			}
		}
		for d, n := range shared {
			if similarity := float64(n) / float64(max(size, sizes[d])); similarity >= leastSimilarity {
				matches = append(matches, match{d, a, similarity})
			}
		}
	}
	slices.SortFunc(matches, func(x, y match) int {
		return cmp.Or(cmp.Compare(y.similarity, x.similarity), x.added-y.added, x.deleted-y.deleted)
	})
	return matches, nil
}

// pieces counts a file's bytes by line, with long lines cut every 64 bytes.
func (s *source) pieces(seed maphash.Seed, e entry) (counts map[uint64]int, size int, err error) {
	const largest = 4 << 20 // past it, a rename is a deletion and an addition
	data, err := s.remote.content(e, largest+1)
	if len(data) > largest {
		return nil, len(data), err
	}
	counts = map[uint64]int{}
	for line := range bytes.Lines(data) {
		for piece := range slices.Chunk(line, 64) {
			counts[maphash.Bytes(seed, piece)] += len(piece)
		}
	}
	return counts, len(data), err
}
