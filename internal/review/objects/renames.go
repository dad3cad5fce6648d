package objects

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"path"
	"slices"
)

// These are git's defaults for how alike a rename's two sides must be, and for how many pairs are tried.
const (
	leastSimilarity = 0.5
	mostPairs       = 1000 * 1000
)

// pairRenames joins deleted and added files into renames, the identical first and
// then the most alike, and returns them with those that are left.
func (s *source) pairRenames(deleted, added []edit) ([]edit, error) {
	p := &pairing{deleted: deleted, added: added, used: make([]bool, len(deleted))}
	p.pairIdentical()
	from, to := p.unpaired()
	if pairs := len(from) * len(to); pairs > 0 && pairs <= mostPairs {
		matches, err := s.findSimilar(deleted, added, from, to)
		if err != nil {
			return nil, err
		}
		for _, m := range matches {
			p.pair(m.deleted, m.added)
		}
	}
	edits := p.added
	for d, e := range deleted {
		if !p.used[d] {
			edits = append(edits, e)
		}
	}
	return edits, nil
}

// A pairing turns added files into renames of deleted ones. Its methods take and return indexes into the two lists.
type pairing struct {
	deleted, added []edit
	used           []bool // for each deleted file, whether it is the old side of a rename
}

// pair makes a rename of two files, unless either is in one already.
func (p *pairing) pair(d, a int) {
	if p.used[d] || p.added[a].oldPath != "" {
		return
	}
	p.used[d] = true
	p.added[a].oldPath = p.deleted[d].path
	p.added[a].from = p.deleted[d].from
}

// pairIdentical pairs files that have the same content. Of several, it prefers one with the same base name.
func (p *pairing) pairIdentical() {
	byContent := map[[20]byte][]int{}
	for d, e := range p.deleted {
		byContent[e.from.id] = append(byContent[e.from.id], d)
	}
	for a, e := range p.added {
		free := slices.DeleteFunc(byContent[e.to.id], func(d int) bool { return p.used[d] })
		byContent[e.to.id] = free
		if len(free) == 0 {
			continue
		}
		hasSameName := func(d int) bool { return path.Base(p.deleted[d].path) == path.Base(e.path) }
		d := free[max(slices.IndexFunc(free, hasSameName), 0)]
		if p.deleted[d].from.isRegular() == e.to.isRegular() {
			p.pair(d, a)
		}
	}
}

// unpaired returns the regular files that are in no rename yet.
func (p *pairing) unpaired() (deleted, added []int) {
	for d, e := range p.deleted {
		if !p.used[d] && e.from.isRegular() {
			deleted = append(deleted, d)
		}
	}
	for a, e := range p.added {
		if e.oldPath == "" && e.to.isRegular() {
			added = append(added, a)
		}
	}
	return deleted, added
}

type match struct {
	deleted, added int
	similarity     float64
}

// findSimilar returns the pairs that are alike enough to be renames, most alike first. Their
// similarity is the bytes that they have in common, as a share of the larger file.
func (s *source) findSimilar(deleted, added []edit, from, to []int) ([]match, error) {
	type holder struct{ file, bytes int }
	seed := maphash.MakeSeed()
	holders := map[uint64][]holder{} // the deleted files that have each piece
	sizes := map[int]int{}
	for _, d := range from {
		pieces, size, err := s.countPieces(seed, deleted[d].from)
		if err != nil {
			return nil, err
		}
		sizes[d] = size
		for piece, n := range pieces {
			holders[piece] = append(holders[piece], holder{d, n})
		}
	}
	var matches []match
	for _, a := range to {
		pieces, size, err := s.countPieces(seed, added[a].to)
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
			similarity := float64(n) / float64(max(size, sizes[d]))
			if similarity >= leastSimilarity {
				matches = append(matches, match{d, a, similarity})
			}
		}
	}
	slices.SortFunc(matches, func(x, y match) int {
		return cmp.Or(cmp.Compare(y.similarity, x.similarity), x.added-y.added, x.deleted-y.deleted)
	})
	return matches, nil
}

// countPieces counts a file's bytes by line, with long lines cut every 64 bytes.
func (s *source) countPieces(seed maphash.Seed, e entry) (counts map[uint64]int, size int, err error) {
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
