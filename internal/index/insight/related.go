package insight

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/symbols"
	"github.com/lensgate/lensgate/internal/index/syntax"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/pipeline"
)

// The ranks of related code, best first.
const (
	changedSignature = iota
	staleCaller      // of a changed signature, on a line that the change left alone
	enclosing
	declaration
	caller
	test
)

const (
	mostOfARank     = 24 // excerpts for one file
	mostCallers     = 4  // of one symbol
	longestType     = 12 // lines
	longestLine     = 240
	enclosingWithin = 40 // lines on either side of a hunk
)

func (s *study) related(file string) []pipeline.Excerpt {
	c := s.files[file]
	if c == nil || c.after == nil || c.after.Problem != "" {
		return s.surroundings(c)
	}
	r := &gathering{study: s, file: c, seen: map[*syntax.Def]bool{}}
	var around []symbols.Link
	for _, h := range c.hunks {
		around = append(around, s.around(c, h)...)
	}
	for _, link := range around {
		for _, edit := range s.altered[link.To.ID()] {
			if edit.New.Def != nil && edit.New.File != c.after && (edit.New == link.To || edit.New.File != link.To.File) && r.first(edit.New) {
				r.add(changedSignature, edit.New.File.Path, true, showEdit(edit))
			}
		}
	}
	for _, h := range c.hunks {
		r.callers(h)
		r.enclosing(h)
		for _, link := range linksOn(c.after, h.added) {
			d, rank := link.To, declaration
			if s.created[d.Def] {
				rank = changedSignature
			}
			if (d.File != c.after || !s.inDiff(d.File, int(d.Start))) && r.first(d) {
				r.add(rank, d.File.Path, s.inDiff(d.File, int(d.Start)), showDeclaration(d))
			}
		}
	}
	slices.SortStableFunc(r.excerpts, func(a, b pipeline.Excerpt) int { return a.Rank - b.Rank })
	return r.excerpts
}

// gathering collects the excerpts for one file.
type gathering struct {
	*study
	file     *changed
	excerpts []pipeline.Excerpt
	count    [test + 1]int
	seen     map[*syntax.Def]bool
	shownTo  int // the last line of an enclosing function that is already shown
}

func (r *gathering) first(s symbols.Symbol) bool {
	seen := r.seen[s.Def]
	r.seen[s.Def] = true
	return !seen
}

func (r *gathering) add(rank int, file string, inDiff bool, text func() string) {
	if r.count[rank]++; r.count[rank] <= mostOfARank || rank == changedSignature || rank == enclosing {
		// A call that changed is judged where it is, with the callee's signature beside it.
		r.excerpts = append(r.excerpts, pipeline.Excerpt{File: file, Text: text(), Rank: rank, InDiff: inDiff, Incidental: inDiff && rank >= caller})
	}
}

func (r *gathering) callers(h hunk) {
	for _, d := range h.defines {
		altered := r.altered[d.ID()] != nil
		if d.File != r.file.after || d.IsTest() || d.Kind != syntax.Function && !altered || !r.first(d) {
			continue
		}
		shown := map[[2]int]int{}
		for _, use := range r.users[d.ID()] {
			inDiff, rank, kind := r.inDiff(use.From, use.Line), caller, 0
			if inDiff {
				kind = 1 // counted apart, so that they cannot push out what is not incidental
			}
			switch {
			case use.From == d.File && (inDiff || int(d.Start) <= use.Line && use.Line <= int(d.End)):
				continue
			case altered && !inDiff:
				rank = staleCaller
			case symbols.IsTest(use.From.Path):
				rank = test
			}
			if shown[[2]int{rank, kind}]++; shown[[2]int{rank, kind}] <= mostCallers {
				r.add(rank, use.From.Path, inDiff, func() string { return showUse(use) })
			}
		}
	}
}

// enclosing adds what the diff does not show of the functions that a hunk is in.
func (r *gathering) enclosing(h hunk) {
	for _, d := range h.defines {
		if d.File != r.file.after || d.Kind != syntax.Function {
			continue
		}
		var lines []int
		if start := int(d.Start); start > r.shownTo && start < h.first-enclosingWithin {
			lines = []int{start}
		}
		for n := max(int(d.Start), h.first-enclosingWithin, r.shownTo+1); n <= min(int(d.End), h.last+enclosingWithin); n++ {
			if r.shownTo = n; !r.inDiff(d.File, n) {
				lines = append(lines, n)
			}
		}
		if len(lines) > 0 {
			r.add(enclosing, d.File.Path, false, func() string { return show(d.File.Path, "the rest of "+title(d), lines, d.File.Line) })
		}
	}
}

// surroundings stands in for the enclosing function in a file that is not indexed.
func (s *study) surroundings(c *changed) (excerpts []pipeline.Excerpt) {
	const more = 5 // lines
	if c == nil || s.change.Head == nil || c.Kind == diff.Added || c.Kind == diff.Deleted {
		return nil
	}
	data, err := s.change.Head.Read(c.Path, syntax.LargestFile)
	if err != nil || len(data) == syntax.LargestFile {
		return nil
	}
	text, shownTo := strings.Split(strings.TrimSuffix(string(data), "\n"), "\n"), 0
	for _, h := range c.hunks {
		var lines []int
		for n := max(h.first-more, shownTo+1); n <= min(h.last+more, len(text)); n++ {
			if shownTo = n; !c.shows(n) {
				lines = append(lines, n)
			}
		}
		if len(lines) > 0 {
			excerpts = append(excerpts, pipeline.Excerpt{File: c.Path, Rank: declaration, Text: show(c.Path, "around a hunk", lines, func(n int) string { return text[n-1] })})
		}
	}
	return excerpts
}

func (c *changed) shows(line int) bool {
	i := c.hunkAt(line)
	return i < len(c.hunks) && c.hunks[i].first <= line
}

func (s *study) inDiff(f *symbols.File, line int) bool {
	c := s.files[f.Path]
	return c != nil && c.shows(line)
}

// links shows synthesis each changed signature, and then its uses in other files:
// first those that the change left alone.
func (s *study) links() (excerpts []pipeline.Excerpt) {
	for _, c := range s.sorted {
		for _, edit := range c.edits {
			if edit.Old.Def == nil || edit.New.Def == nil {
				continue
			}
			uses := slices.DeleteFunc(slices.Clone(s.users[edit.New.ID()]), func(l symbols.Link) bool { return l.From == c.after })
			rank := func(l symbols.Link) int {
				if user := s.files[l.From.Path]; user != nil && user.shows(l.Line) {
					if _, added := slices.BinarySearch(user.hunks[user.hunkAt(l.Line)].added, l.Line); added {
						return 1
					}
				}
				return 0
			}
			slices.SortStableFunc(uses, func(a, b symbols.Link) int { return rank(a) - rank(b) })
			for i, use := range uses[:min(len(uses), 2*mostCallers)] {
				if i == 0 {
					excerpts = append(excerpts, pipeline.Excerpt{File: c.Path, Rank: rank(use), Text: showEdit(edit)()})
				}
				excerpts = append(excerpts, pipeline.Excerpt{File: use.From.Path, Rank: rank(use), Text: showUse(use)})
			}
		}
	}
	slices.SortStableFunc(excerpts, func(a, b pipeline.Excerpt) int { return a.Rank - b.Rank })
	return excerpts
}

func (s *study) lookUp(name string) (excerpts []pipeline.Excerpt) {
	const mostDefinitions, longest = 5, 40
	found := s.Head.Find(name)
	found = found[:min(len(found), mostDefinitions)]
	users := s.Head.Users(found)
	var uses []pipeline.Excerpt
	for _, d := range found {
		lines := between(int(d.Start), min(int(d.End), int(d.Start)+longest))
		excerpts = append(excerpts, pipeline.Excerpt{File: d.File.Path, Text: show(d.File.Path, "defines "+title(d), lines, d.File.Line)})
		for _, use := range users[d.ID()][:min(len(users[d.ID()]), mostCallers)] {
			uses = append(uses, pipeline.Excerpt{File: use.From.Path, Text: showUse(use)})
		}
	}
	return append(excerpts, uses...)
}

func showEdit(edit symbols.Edit) func() string {
	return func() string {
		d := edit.New
		return show(d.File.Path, "this change alters "+title(d), []int{int(d.Start)}, func(int) string { return "now: " + d.Signature() }) +
			" was: " + lenses.Visible(edit.Old.Signature()) + "\n"
	}
}

func showDeclaration(d symbols.Symbol) func() string {
	return func() string {
		if d.Kind < syntax.Type || d.End-d.Start > longestType {
			return show(d.File.Path, "", []int{int(d.Start)}, func(int) string { return d.Signature() })
		}
		return show(d.File.Path, "", between(int(d.Start), int(d.End)), d.File.Line)
	}
}

// showUse follows a call onto further lines until its brackets close.
func showUse(use symbols.Link) string {
	const longestCall = 5
	last, open := use.Line, 0
	for ; last < use.Line+longestCall; last++ {
		line := use.From.Line(last)
		if open += strings.Count(line, "(") - strings.Count(line, ")"); open <= 0 {
			break
		}
	}
	return show(use.From.Path, "uses "+title(use.To), between(use.Line, last), func(n int) string { return strings.TrimSpace(use.From.Line(n)) })
}

func between(first, last int) (lines []int) {
	for n := first; n <= last; n++ {
		lines = append(lines, n)
	}
	return lines
}

func show(file, what string, lines []int, text func(int) string) string {
	var b strings.Builder
	b.WriteString("## " + lenses.Visible(strings.TrimSuffix(file+": "+what, ": ")) + "\n")
	for _, n := range lines {
		line := strings.TrimRight(text(n), " \t\r")
		if len(line) > longestLine && len(lines) > 1 || len(line) > 4*longestLine {
			line = line[:strings.LastIndexByte(line[:longestLine], ' ')+1] + "…" // at a space, which splits no secret
		}
		if line != "" {
			fmt.Fprintf(&b, "%d %s\n", n, lenses.Visible(line))
		}
	}
	return b.String()
}
