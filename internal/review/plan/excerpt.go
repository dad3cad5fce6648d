package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/lensgate/lensgate/internal/review/evidence"
	"github.com/lensgate/lensgate/internal/review/mask"
)

// A row is one numbered line of an excerpt, with any unnumbered ones that follow it.
type row struct {
	number int
	text   string // what follows the number, without the last line ending
}

func (r row) String() string { return strconv.Itoa(r.number) + r.text + "\n" }

// leadingNumber returns 0 for a line that has none.
func leadingNumber(line string) (number int, rest string) {
	rest = strings.TrimLeft(line, "0123456789")
	number, err := strconv.Atoi(line[:len(line)-len(rest)])
	if err != nil || line[0] == '0' {
		return 0, line
	}
	return number, rest
}

// rowsOf divides an excerpt's text into what precedes its first numbered line, and the rest.
func rowsOf(text string) (heading string, rows []row) {
	for line := range strings.Lines(text) {
		number, rest := leadingNumber(line)
		switch {
		case number > 0:
			rows = append(rows, row{number, strings.TrimSuffix(rest, "\n")})
		case len(rows) > 0:
			rows[len(rows)-1].text += "\n" + strings.TrimSuffix(line, "\n")
		default:
			heading += line
		}
	}
	return heading, rows
}

// A quotation is the rows of an excerpt that a prompt does not have already.
type quotation struct {
	file, heading string
	rows          []row
}

func (q quotation) String() string {
	var b strings.Builder
	b.WriteString(q.heading)
	for _, r := range q.rows {
		b.WriteString(r.String())
	}
	return b.String()
}

// quotations collects a batch's related code, so that no line is sent twice.
type quotations struct {
	sent map[string]map[int]bool // by file and line; the diff's lines too
	all  []quotation
}

func newQuotations(parts []*Part) *quotations {
	q := &quotations{sent: map[string]map[int]bool{}}
	wanted := map[string]bool{}
	for _, part := range parts {
		for _, e := range part.Excerpts {
			wanted[e.File] = true
		}
	}
	for _, part := range parts {
		if !wanted[part.File] {
			continue
		}
		for line := range strings.Lines(part.text) {
			number, _ := leadingNumber(line)
			q.markSent(part.File, number)
		}
	}
	return q
}

func (q *quotations) markSent(file string, line int) {
	if q.sent[file] == nil {
		q.sent[file] = map[int]bool{}
	}
	q.sent[file][line] = true
}

// unsent returns what an excerpt would add. That is not worth sending if it is only brackets.
func (q *quotations) unsent(e evidence.Excerpt) (rest quotation, worthSending bool) {
	heading, rows := rowsOf(e.Text)
	if len(rows) == 0 {
		return quotation{file: e.File, heading: heading}, true
	}
	rows = slices.DeleteFunc(rows, func(r row) bool { return q.sent[e.File][r.number] })
	worthSending = slices.ContainsFunc(rows, func(r row) bool { return strings.Trim(r.text, " \t\n(){}[];,") != "" })
	return quotation{e.File, heading, rows}, worthSending
}

func (q *quotations) add(quoted quotation) {
	q.all = append(q.all, quoted)
	for _, r := range quoted.rows {
		q.markSent(quoted.file, r.number)
	}
}

// text writes each file's lines together and in order, with secrets masked.
func (q *quotations) text(masker mask.Masker) string {
	type line struct {
		row
		of *quotation
	}
	var lines []line
	fileOrder := map[string]int{}
	for i, quoted := range q.all {
		fileOrder[quoted.file] = cmp.Or(fileOrder[quoted.file], i+1)
		for _, r := range quoted.rows {
			lines = append(lines, line{r, &q.all[i]})
		}
		if len(quoted.rows) == 0 {
			lines = append(lines, line{of: &q.all[i]})
		}
	}
	slices.SortStableFunc(lines, func(a, b line) int {
		return cmp.Or(fileOrder[a.of.file]-fileOrder[b.of.file], a.number-b.number)
	})

	// The lines are scanned without their numbers, which would hide a secret of several lines.
	var texts []*string
	for i := range lines {
		texts = append(texts, &lines[i].text)
	}
	for i := range q.all {
		texts = append(texts, &q.all[i].heading)
	}
	masker.Each(texts)

	var b strings.Builder
	heading, begun := "", map[*quotation]bool{}
	for _, l := range lines {
		if !begun[l.of] && l.of.heading != heading {
			heading = l.of.heading
			b.WriteString(heading)
		}
		begun[l.of] = true
		if l.number > 0 {
			b.WriteString(l.String())
		}
	}
	return b.String()
}
