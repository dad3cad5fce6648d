package pipeline

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/project"
	"github.com/lensgate/lensgate/internal/review/skip"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// projectContext never fails the review: a lens can work without it.
func (p *Plan) projectContext() string {
	in := project.Input{
		Code:    cmp.Or(p.change.Head, p.change.Base),
		Trusted: cmp.Or(p.req.HouseRules, p.change.Base),
		Tokens:  p.contextTokens(),
		Mask:    p.scanAndMask,
	}
	for _, f := range p.change.read {
		in.Changed = append(in.Changed, f.Path)
	}
	for _, rule := range p.req.Instructions {
		covers := func(file string) bool {
			return skip.MatchAny(rule.Paths, file)
		}
		if slices.ContainsFunc(in.Changed, covers) {
			in.Instructions = append(in.Instructions, project.Rule{From: "config, for " + strings.Join(rule.Paths, ", "), Text: rule.Text, Covers: covers})
		}
	}
	snapshot, err := project.Take(in)
	if err != nil {
		p.warn("reviewing without project context: %v", err)
		return ""
	}
	for _, warning := range snapshot.Warnings {
		p.warn("%s", warning)
	}
	p.houseRules = snapshot.Rules
	return snapshot.Text
}

// contextTokens leaves most of even a small call to the diff.
func (p *Plan) contextTokens() int { return min(p.req.Budget.ContextTokens, p.callTokens()/4) }

// notes gives the lenses the change's stated goal. What people said comes
// first in the allowance, then the commit messages, newest first.
func (p *Plan) notes() string {
	const longestMessage = 600
	var notes []string
	left := p.contextTokens()
	for _, note := range slices.Concat(p.req.Guidance, p.req.Notes) {
		note = p.scanAndMask(diff.Text(note))
		if short := clip(note, max(left, 0)*2); short != note {
			p.warn("a note for the lenses was cut to fit the context allowance (it begins %.40q); raise budget.context_tokens", note)
			note = short
		}
		notes, left = append(notes, note), left-batching.Tokens(note)
	}
	left = min(left, p.contextTokens()/4)
	commits := p.change.Commits
	if before := p.previous(); before != nil && len(p.reused) > 0 {
		// What is read again is read for the sake of the commits since.
		commits = slices.DeleteFunc(slices.Clone(commits), func(c diff.Commit) bool { return slices.Contains(before.Change.Commits, c.ID) })
	}
	for i, c := range slices.Backward(commits) {
		note := "Commit message: " + clip(p.scanAndMask(diff.Text(strings.TrimSpace(c.Message))), longestMessage)
		if left -= batching.Tokens(note); left < 0 {
			notes = append(notes, fmt.Sprintf("(%d earlier commit messages are not shown.)", i+1))
			break
		}
		notes = append(notes, note)
	}
	return strings.Join(notes, "\n\n")
}

// stateIntents tells each part what its region's author says it is for.
func (p *Plan) stateIntents() {
	intents := map[string]string{}
	for _, part := range p.parts {
		r := p.change.region(part.file)
		if p.req.ByRegion && r.ID != "" && intents[r.ID] == "" {
			text := fmt.Sprintf("Region: %s (%s, %s)\n", r.Title, r.ID, r.Tier)
			if r.ID != report.OtherChanges {
				text += r.Summary
			}
			for _, s := range r.Snippets {
				text += fmt.Sprintf("\nSee %s:%d-%d %s", s.File, s.LineStart, s.LineEnd, s.Note)
			}
			intents[r.ID] = clip(p.scanAndMask(diff.Text(text)), max(p.contextTokens(), len(r.ID)+200))
		}
		part.intent = intents[r.ID]
	}
}

// fileList names every changed file, skipped ones and those outside the
// request's paths too.
func (p *Plan) fileList() string {
	var b strings.Builder
	for _, f := range p.change.Files {
		b.WriteString(lenses.Heading(f) + "\n")
	}
	return b.String()
}

// compactFileList names every file too, under its folder. It is for a review that
// reads little, where the plain list would be much of the prompt.
func (p *Plan) compactFileList() string {
	var b strings.Builder
	last := ""
	for _, f := range slices.SortedStableFunc(slices.Values(p.change.Files), func(a, b *diff.File) int { return cmp.Compare(path.Dir(a.Path), path.Dir(b.Path)) }) {
		dir, name := path.Split(f.Path)
		if dir = cmp.Or(dir, "./"); dir != last {
			b.WriteString("\n" + lenses.Visible(dir) + ":")
		}
		if last = dir; f.Kind == diff.Deleted {
			name += " (deleted)"
		}
		b.WriteString(" " + lenses.Visible(name))
	}
	return b.String()[1:] + "\n"
}

// foldedFileList counts files by folder, at the greatest depth that fits.
func (p *Plan) foldedFileList(tokens int) string {
	const deepest = 6
	for depth := deepest; ; depth-- {
		count := map[string]int{}
		for _, f := range p.change.Files {
			dirs := strings.Split(path.Dir(f.Path), "/")
			count[path.Join(dirs[:min(depth, len(dirs))]...)]++
		}
		var b strings.Builder
		fmt.Fprintf(&b, "%d files changed: too many to name, so this list is folded by directory.\n", len(p.change.Files))
		for _, dir := range slices.Sorted(maps.Keys(count)) {
			fmt.Fprintf(&b, "%q: %d\n", cmp.Or(dir, ".")+"/", count[dir])
		}
		if depth == 0 || p.count(b.String()) <= tokens {
			return b.String()
		}
	}
}

// clip cuts text to about n bytes, and shows that it did.
func clip(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return strings.ToValidUTF8(text[:n], "") + "…"
}
