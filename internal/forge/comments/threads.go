package comments

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/review/digest"
	"github.com/lensgate/lensgate/internal/review/shorten"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// match pairs threads with findings, by id. A minor finding can get a new id when the store
// is lost, so a thread whose id is unknown goes to a finding without one that looks the same.
func match(threads []*thread, findings []Finding) map[*thread]Finding {
	byID := map[string]Finding{}
	for _, f := range findings {
		byID[f.ID] = f
	}
	matched, taken := map[*thread]Finding{}, map[string]bool{}
	for _, t := range threads {
		if f, ok := byID[t.mark.ID]; ok {
			matched[t] = f
			taken[f.ID] = true
		}
	}
	for least := surely; least > unlike; least-- {
		for _, t := range threads {
			if _, done := matched[t]; done {
				continue
			}
			i := slices.IndexFunc(findings, func(f Finding) bool { return f.Listed && !taken[f.ID] && t.likeness(f) >= least })
			if i >= 0 {
				matched[t] = findings[i]
				taken[findings[i].ID] = true
			}
		}
	}
	return matched
}

// A likeness says how sure it is that a thread is about a finding.
type likeness int

const (
	unlike likeness = iota
	perhaps
	likely
	surely
)

func (t *thread) likeness(f Finding) likeness {
	sameFile := t.File == f.File
	sameCode := t.mark.Anchor != "" && t.mark.Anchor == f.Anchor.Digest
	sameWords := report.SameDefect(report.Finding{Title: t.mark.Title}, report.Finding{Title: shorten.Text(f.Title, markedTitle)})
	sameLens := slices.ContainsFunc(f.Lenses, func(lens string) bool { return slices.Contains(t.mark.Lenses, lens) })
	sameLine := t.Line != 0 && f.LineStart <= t.Line && t.Line <= max(f.LineEnd, f.LineStart)
	switch {
	case sameCode && sameWords && (sameFile || t.Outdated): // a thread is outdated once its file is renamed
		return surely
	case sameFile && (sameCode && sameLens || sameLine && sameWords):
		return likely
	case sameFile && t.mark.State == Open && (sameLine && sameLens || sameWords):
		return perhaps
	}
	return unlike
}

// markedTitle is how much of a title a mark keeps.
const markedTitle = 200

// markFor returns the mark of a finding's thread while it is open.
func (p *Poster) markFor(f Finding) mark {
	return mark{
		Kind: findingMark, Scope: p.Scope, ID: f.ID, Severity: f.Severity, Title: shorten.Text(f.Title, markedTitle),
		Anchor: f.Anchor.Digest, Lenses: f.Lenses,
	}
}

// findingText is a thread's first remark. suggestion is as for [render.FindingComment].
func (w *posting) findingText(f Finding, suggestion string) string {
	id, how := "", "Reply"
	if w.NoThreadCommands {
		id, how = " "+f.ID, "Comment on the pull request"
	}
	commands := fmt.Sprintf("`/lensgate waive%s REASON` or `/lensgate ask%[1]s QUESTION`", id)
	byLinter := slices.ContainsFunc(f.Origins, func(o report.Origin) bool { return o.Kind == report.FromLinter })
	if f.Blocks() && !slices.Contains(f.Lenses, report.RulesLens) && !byLinter {
		commands = fmt.Sprintf("`/lensgate dispute%s REASON`, ", id) + commands
	}
	about := render.MarkdownText(f.ID + ", " + strings.Join(f.Lenses, ", "))
	return render.FindingComment(f.Finding, suggestion) + "\n\n<sub>" + about + " · " + how + " with " + commands + ".</sub>"
}

// bannerEnd parts what has become of a finding from the text that was first posted.
const bannerEnd = "<!-- lensgate:was -->"

func (w *posting) banner(f Finding) string {
	at := fmt.Sprintf("%.7s", w.Head)
	why := render.CommentText(shorten.Text(f.Why, 600))
	place := render.MarkdownText(shorten.Text(render.Place(f.Finding), markedTitle))
	return map[State]string{
		Open:    "**Open again** at " + at + ", in " + place + ".",
		Fixed:   "**Fixed** at " + at + ".",
		Waived:  "**Waived** by " + why,
		Refuted: "**Refuted** by the second check: " + why,
		Dropped: "**No longer reported** at " + at + ".",
		Absent:  "**Fixed** at " + at + ": this code is no longer part of the change.",
	}[f.State]
}

// updateThreads has each thread say what has become of its finding.
func (w *posting) updateThreads(ctx context.Context) (failures error) {
	matched := match(w.page.threads, w.Findings)
	mayResolve := true
	for _, t := range w.page.threads {
		f, known := matched[t]
		if !known {
			f = Finding{State: Dropped}
			unread := slices.ContainsFunc(t.mark.Lenses, func(lens string) bool { return !slices.Contains(w.ReadBy, lens) })
			if unread || len(w.ReadBy) == 0 || t.mark.State != Open {
				continue
			}
		}
		m, text := w.rewrite(t, f)
		if m.Unsettled && mayResolve {
			err := w.Forge.Resolve(ctx, w.Number, t.ID, f.State != Open)
			if forge.IsRefusal(err) {
				mayResolve = false
				cause := "the token may not"
				if errors.Is(err, forge.ErrRejected) {
					cause = "the server cannot"
				}
				w.Log(fmt.Sprintf("threads are not resolved, since %s (%v)", cause, err))
			} else {
				failures = errors.Join(failures, wrapError("resolve a thread", err))
			}
			m.Unsettled = err != nil
		}
		m.Unsettled = m.Unsettled && mayResolve
		body := m.on(text)
		if body != t.mark.on(t.text) {
			failures = errors.Join(failures, wrapError("update a thread", w.Forge.Edit(ctx, w.Number, t.ref(), body)))
		}
	}
	return failures
}

// formerFindings returns what the thread's list of former findings becomes when it passes to the finding with some id.
func (t *thread) formerFindings(id string) []former {
	if id == t.mark.ID || len(t.Remarks) < 2 {
		return t.mark.Former
	}
	last := t.Remarks[len(t.Remarks)-1].ID
	if slices.ContainsFunc(t.mark.Former, func(f former) bool { return f.Until >= last }) {
		return t.mark.Former // nobody has spoken of this finding
	}
	return append(slices.Clip(t.mark.Former), former{ID: t.mark.ID, Until: last})
}

// rewrite returns a thread's first remark as it should be now. The words that people have
// answered stay, unless the finding has another id or severity.
func (w *posting) rewrite(t *thread, f Finding) (mark, string) {
	m := t.mark
	banner, text, hasBanner := strings.Cut(t.text, "\n\n"+bannerEnd+"\n\n")
	if !hasBanner || strings.Contains(banner, "\n") { // A banner is one line, so this is the finding's own text.
		banner, text = "", t.text
	}
	if f.Listed && (f.ID != m.ID || f.Severity != m.Severity) {
		// The thread's lines may not be the finding's any more, so no click may replace them.
		m = w.markFor(f)
		text = w.findingText(f, "")
		m.State, m.Why, m.Unsettled = t.mark.State, t.mark.Why, t.mark.Unsettled
		m.Former = t.formerFindings(f.ID)
	}
	why := ""
	if f.Why != "" {
		why = digest.Short(f.Why)
	}
	if f.State != m.State || why != m.Why {
		m.Unsettled = m.Unsettled || (f.State == Open) != (m.State == Open)
		m.State = f.State
		m.Why = why
		banner = w.banner(f)
	}
	if banner == "" {
		return m, text
	}
	return m, banner + "\n\n" + bannerEnd + "\n\n" + text
}
