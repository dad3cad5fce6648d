package render

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/report"
)

// An Overview is what a pull request's summary comment says.
type Overview struct {
	Title string
	Gate  report.Gate
	// Report is nil if there was no review.
	Report *report.Report
	// Summary says what the change does, and SummaryUsage what that cost.
	Summary      string
	SummaryUsage report.Usage
	// Unthreaded has the open findings that are nowhere else on the pull request, worst first.
	Unthreaded []report.Finding
	Warnings   []string
	Head       string
	URL        string // of the whole result; may be ""
}

// Markdown returns the comment, in at most limit bytes. What is long is collapsed, so that it fits a screen.
func (o Overview) Markdown(limit int) string {
	const shownReasons, shownNotes = 5, 3
	top := "### lensgate: " + MarkdownText(clip(o.Title, longestTitle)) + "\n\n"
	if o.Summary != "" {
		top += CommentText(o.Summary) + "\n\n"
	}
	top += "**Gate: " + MarkdownText(string(o.Gate.Decision)) + "**\n\n" +
		listAndCollapse(o.Gate.Reasons, shownReasons, limit/6, "more reason")
	notes := slices.Concat(o.Gate.Notes, o.Warnings)
	if len(notes) > 0 {
		// Without a label the two lists would be one, and a note would read as a cause to hold.
		top += "Notes:\n" + listAndCollapse(notes, shownNotes, limit/12, "more note")
	}
	bottom := ""
	if o.Report != nil {
		bottom = readingOrder(o.Report.Order, limit/12) + notRead(o.Report, limit/12)
	}
	bottom += o.footer()
	return top + o.unthreaded(limit-len(top)-len(bottom)) + bottom
}

func collapsed(label, body string) string {
	return "<details><summary>" + label + "</summary>\n\n" + strings.TrimSpace(body) + "\n\n</details>\n\n"
}

// ourCommand matches the command that one of the gate's reasons suggests, so that it can be set as code.
var ourCommand = regexp.MustCompile(`/lensgate (?:review|[a-z-]+(?: [\w-]+)? (?:REASON|TEXT)|sign-off [\w-]+)`)

// listAndCollapse lists the first few lines, and collapses the rest.
func listAndCollapse(lines []string, shown, limit int, noun string) string {
	if len(lines) == 0 {
		return ""
	}
	what := noun + "s"
	var list []string
	for _, line := range lines {
		list = append(list, "- "+CommentText(ourCommand.ReplaceAllString(clip(line, longestFix), "`$0`"))+"\n")
	}
	text := joinWithin(list[:min(len(list), shown)], limit/2, what) + "\n"
	if len(list) > shown {
		text += collapsed(Plural(len(list)-shown, noun), joinWithin(list[shown:], limit/2, what))
	}
	return text
}

// unthreaded gives each finding whole while there is room, and after that a line.
func (o Overview) unthreaded(limit int) string {
	const wrapperSize = 200 // the room for the tags and the label around the list
	if len(o.Unthreaded) == 0 {
		return ""
	}
	var blocks []string
	size := 0
	for _, f := range o.Unthreaded {
		place := MarkdownText(clip(Place(f), longestTitle) + " (" + Labels(f) + ")")
		block := place + " " + FindingTitle(f) + "\n\n"
		if size < limit/2 { // Once the room is used up, there is no need to write a finding out to see if it fits.
			whole := place + "\n" + FindingComment(f, "") + "\n\n"
			if size+len(whole) <= limit/2 {
				block = whole
			}
		}
		blocks = append(blocks, block)
		size += len(block)
	}
	label := Plural(len(o.Unthreaded), "finding") + " with no thread"
	return collapsed(label, joinWithin(blocks, limit-wrapperSize, "more findings"))
}

func readingOrder(order *report.Order, limit int) string {
	_, steps, _ := strings.Cut(orderMarkdown(order, limit), "\n")
	if steps == "" {
		return ""
	}
	return collapsed("Reading order", steps)
}

func notRead(r *report.Report, limit int) string {
	var lines []string
	for _, status := range []report.FileStatus{report.FileFailed, report.FileSkipped} {
		for _, f := range r.Files {
			if f.Status == status {
				lines = append(lines, fmt.Sprintf("%s: %s, %s", f.Path, status, f.Reason))
			}
		}
	}
	for _, path := range r.Scope.LeftOut {
		lines = append(lines, path+": outside the paths given")
	}
	text := ""
	if isRulesOnly(r) {
		text = "**No model read this change,** only the built-in rules.\n\n"
	}
	if len(lines) > 0 {
		text += collapsed("Not read: "+Plural(len(lines), "file"), joinWithin(bulletItems(lines), limit, "more files"))
	}
	return text
}

func (o Overview) footer() string {
	facts := []string{fmt.Sprintf("At %.7s", o.Head)}
	r := o.Report
	if r != nil {
		facts = append(facts, "files: "+ledgerLine(r))
		if r.Tally.Dropped > 0 {
			facts = append(facts, Plural(r.Tally.Dropped, "finding")+" dropped as incomplete or unverified")
		}
		if r.Model != report.NoModel {
			cost := Spent(r.Usage.CostUSD+o.SummaryUsage.CostUSD, r.CostUnknown() || o.SummaryUsage.CostUnknown)
			facts = append(facts, MarkdownText(clip(r.Model, longestTitle)), "cost: "+cost)
		}
	}
	if o.URL != "" {
		facts = append(facts, "[the whole result](<"+o.URL+">)")
	}
	return "<sub>" + strings.Join(facts, " · ") + "</sub>\n"
}
