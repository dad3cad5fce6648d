package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/report"
)

// Markdown returns a report in at most limit bytes, the most pressing parts
// first. What does not fit is counted, and left to the stored report.
func Markdown(r *report.Report, limit int) string { return MarkdownWithTitle(Headline(r), r, limit) }

// MarkdownWithTitle is [Markdown] under another title.
func MarkdownWithTitle(title string, r *report.Report, limit int) string {
	head := Verdict(title, r, limit/4)
	read := "### What was read\n\n" + joinWithin(bulletItems(factLines(r)), limit/8, "more lines") + "\n"
	left := limit - len(head) - len(read)

	body := markdownFindings(r, left-left/4)
	if r.Since != nil && len(r.Since.Fixed) > 0 {
		var fixed []string
		for _, f := range r.Since.Fixed {
			fixed = append(fixed, fmt.Sprintf("%s (%s, %s)", f.Title, f.File, f.ID))
		}
		body += "### Fixed\n\n" + joinWithin(bulletItems(fixed), left/16, "more") + "\n"
	}
	const leastRoomForOrder = 500
	room := (left - len(body)) / 2
	if room > leastRoomForOrder {
		body += orderMarkdown(r.Order, room)
	}
	if len(r.Files) == 0 {
		return head + body + read
	}
	return head + body + read + ledgerTable(r, left-len(body))
}

// ledgerTable lists the files that fit in limit bytes. The unread ones come first, since they matter most.
func ledgerTable(r *report.Report, limit int) string {
	rank := map[report.FileStatus]int{report.FileFailed: -2, report.FileSkipped: -1}
	files := slices.Clone(r.Files)
	slices.SortStableFunc(files, func(a, b report.File) int { return rank[a.Status] - rank[b.Status] })
	var rows []string
	for _, f := range files {
		readBy := lensNames(r, f.ReadBy, "every lens")
		rows = append(rows, fmt.Sprintf("| %s | +%d -%d | %s | %s | %s |\n", MarkdownText(Inert(f.Path)), f.Added, f.Deleted,
			MarkdownText(string(f.Status)), MarkdownText(readBy), MarkdownText(f.Reason)))
	}
	const columns = "| File | Lines | Status | Read by | Reason |\n|---|---|---|---|---|\n"
	return columns + joinWithin(rows, limit-len(columns), "more files")
}

// Verdict returns only the top of [Markdown]: the verdict, and the gate's reasons.
func Verdict(title string, r *report.Report, limit int) string {
	banner := ""
	if isRulesOnly(r) {
		banner = "> **" + MarkdownText(noModel) + "**\n\n"
	}
	return banner + Notice(title, r.Gate, limit-len(banner))
}

// Notice returns a heading and a decision, if there is one, as Markdown.
func Notice(title string, g report.Gate, limit int) string {
	text := "## lensgate: " + MarkdownText(title) + "\n\n"
	if g.Decision == "" {
		return text
	}
	text += "**Gate: " + MarkdownText(string(g.Decision)) + "**\n\n"
	notes := joinWithin(bulletItems(g.Notes), limit/3, "more notes")
	return text + joinWithin(bulletItems(g.Reasons), limit-len(text)-len(notes)-1, "more reasons") + notes + "\n"
}

// noticeSize is the room that is kept for an [omissionNotice].
const noticeSize = 80

func omissionNotice(n int, what string) string {
	return fmt.Sprintf("\n*%d %s are left to the stored report.*\n\n", n, what)
}

// joinWithin joins as many whole blocks as limit allows, and says how many it left out.
func joinWithin(blocks []string, limit int, what string) string {
	var b strings.Builder
	for i, block := range blocks {
		if b.Len()+len(block) > limit-noticeSize {
			b.WriteString(omissionNotice(len(blocks)-i, what))
			break
		}
		b.WriteString(block)
	}
	return b.String()
}

func bulletItems(lines []string) []string {
	list := make([]string, len(lines))
	for i, line := range lines {
		list[i] = "- " + MarkdownText(line) + "\n"
	}
	return list
}

// markdownFindings takes the most severe that fit, and then groups them by region.
func markdownFindings(r *report.Report, limit int) string {
	const headingSize = 300
	shown := 0
	left := limit - noticeSize
	hasHeading := map[string]bool{} // by region
	for _, f := range r.Findings {
		left -= len(markdownFinding(r, f))
		if len(r.Regions) > 0 && !hasHeading[f.Region] {
			left -= headingSize
			hasHeading[f.Region] = true
		}
		if left < 0 {
			break
		}
		shown++
	}
	var b strings.Builder
	for _, s := range sections(r, r.Findings[:shown]) {
		if s.heading != "" {
			fmt.Fprintf(&b, "## %.*s\n\n", headingSize/5, MarkdownText(s.heading))
		}
		for _, f := range s.findings {
			b.WriteString(markdownFinding(r, f))
		}
	}
	if shown < len(r.Findings) {
		b.WriteString(omissionNotice(len(r.Findings)-shown, "less severe findings"))
	}
	return b.String()
}

func markdownFinding(r *report.Report, f report.Finding) string {
	p := &textWriter{}
	p.line("### %s: %s\n", MarkdownText(string(f.Severity)), MarkdownText(f.Title))
	p.line("%s (%s)\n", MarkdownText(Place(f)), MarkdownText(labelsInReport(r, f)))
	if f.Evidence != "" {
		p.line("%s", Fenced(f.Evidence))
	}
	if f.Detail != "" {
		p.line("%s\n", MarkdownText(f.Detail))
	}
	p.WriteString(markdownFix("**Fix:**", f.Suggestion, MarkdownText))
	edit := Edit(f)
	if edit != "" {
		p.line("**Edit:**\n\n%s", Fenced(edit))
	}
	if f.Check != nil {
		p.line("**Second check:** %s\n", MarkdownText(CheckLine(f)))
	}
	if len(f.AlsoTitled) > 0 {
		p.line("Also reported as: %s\n", MarkdownText(strings.Join(f.AlsoTitled, "; ")))
	}
	return p.String()
}

func factLines(r *report.Report) (lines []string) {
	for _, fact := range Facts(r) {
		lines = append(lines, fact[0]+": "+fact[1])
	}
	return lines
}

// Facts returns what was read and what it took, as labels and values.
func Facts(r *report.Report) (all [][2]string) {
	add := func(label, value string) {
		if value != "" {
			all = append(all, [2]string{label, value})
		}
	}
	if !r.DryRun {
		add("Review", r.ID)
	}
	add("Change", changeLine(r))
	add("Files", ledgerLine(r))
	if r.Model != report.NoModel {
		add("Model", costLine(r))
	}
	add("Lenses", lensLine(r))
	for _, line := range policyLines(r) {
		add("Policy", line)
	}
	for _, imported := range r.Imports {
		add("Linter", importLine(imported))
	}
	add("Lookups", lookupsLine(r))
	add("Findings", tallyLine(r.Tally))
	add("Since", sinceLine(r))
	for _, lens := range r.Lenses {
		add(fmt.Sprintf("Lens %s failed", lens.ID), lens.Error)
	}
	for _, warning := range r.Warnings {
		add("Warning", warning)
	}
	for _, line := range regionLines(r) {
		add("Region", line)
	}
	for _, w := range r.Waivers {
		add("Waiver", waiverLine(w))
	}
	return all
}
