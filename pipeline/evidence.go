package pipeline

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// nearby is how far a quote that occurs more than once may be from the line given for it.
const nearby = 20

// verify matches a finding's quote against its file. It moves the finding only to
// the one place that the quote can mean.
func (p *Plan) verify(f *report.Finding) {
	if f.File == "" {
		return
	}
	src := p.source(f.File)
	quote := quoted(f.Evidence)
	places, whole := p.locate(src, quote)
	f.Unverified = !src.exists || !whole
	if span := max(f.LineEnd-f.LineStart, 0); whole && !slices.ContainsFunc(places, func(n int) bool { return n <= f.LineStart+span && f.LineStart < n+len(quote) }) {
		if len(places) > 1 {
			places = slices.DeleteFunc(places, func(n int) bool { return max(n-f.LineStart, f.LineStart-n) > nearby })
		}
		if len(places) == 1 {
			f.LineStart, f.LineEnd = places[0], min(places[0]+max(span, len(quote)-1), src.last)
		}
	}
	f.OutsideDiff = src.exists && !src.inDiff(*f)
}

// decoration is what a model copies from the diff along with a line, or puts around a quote.
var decoration = regexp.MustCompile("^\\s*(\\d+[+ :|]|[+-])|^```.*|^`|`$")

// quoted returns the lines of a quote, each as it came and as it may have been meant.
func quoted(evidence string) (lines [][]string) {
	for line := range strings.Lines(evidence) {
		line = strings.TrimRight(line, "\r\n")
		plain := decoration.ReplaceAllString(line, "")
		// An ellipsis leaves out an unknown part; the longest piece must be there.
		pieces := strings.Split(strings.ReplaceAll(plain, "…", "..."), "...")
		piece := slices.MaxFunc(pieces, func(a, b string) int { return len(a) - len(b) })
		if squeeze(piece) != "" {
			lines = append(lines, []string{squeeze(line), squeeze(plain), squeeze(piece)})
		}
	}
	return lines
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

// locate returns the lines at which a quote starts, and whether all of it is in the
// file, or among the lines removed from it. An empty quote claims nothing.
func (p *Plan) locate(src *source, quote [][]string) (places []int, whole bool) {
	if len(quote) == 0 {
		return nil, true
	}
	lines, removed, all := p.asSeen(src)
	has := func(text string, forms []string) bool {
		return slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(text, form) })
	}
	if slices.ContainsFunc(quote, func(forms []string) bool { return !has(all, forms) }) {
		return nil, false
	}
	if has(removed, quote[0]) && !slices.ContainsFunc(lines, func(text string) bool { return slices.Contains(quote[0], text) }) {
		return nil, true // it may be about what was removed, which has no line
	}
	for n, text := range lines {
		if has(text, quote[0]) && (len(quote) == 1 || has(strings.Join(lines[n+1:min(n+2*len(quote)+1, len(lines))], ""), quote[1])) {
			places = append(places, n)
		}
	}
	return places, true
}

// asSeen returns a file's lines as a lens saw them, without white space. A quote may
// join lines, so all has them joined.
func (p *Plan) asSeen(src *source) (lines []string, removed, all string) {
	src.once.Do(func() {
		seen := func(text string) string {
			return squeeze(lenses.Visible(strings.ReplaceAll(p.mask.Replace(strings.TrimSpace(text)), "\x00", "")))
		}
		src.seen = make([]string, src.last+1)
		for n, text := range src.lines {
			src.seen[max(n, 0)] = seen(text)
		}
		var gone strings.Builder
		for _, text := range src.removed {
			gone.WriteString(seen(text))
		}
		src.seenRemoved, src.seenAll = gone.String(), strings.Join(src.seen, "")+gone.String()
	})
	return src.seen, src.seenRemoved, src.seenAll
}
