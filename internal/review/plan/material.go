package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/project"
	"github.com/lensgate/lensgate/internal/review/shorten"
	"github.com/lensgate/lensgate/internal/review/skip"
	"github.com/lensgate/lensgate/report"
)

// This file gathers what a lens is told besides the diff.

// contextTokens returns the allowance for context. It is capped, so that most of even a small call is left to the diff.
func (o *Options) contextTokens() int { return min(o.ContextTokens, o.Sizer.CallTokens/4) }

// projectContext takes the project's snapshot. A failure is only a warning, since a lens can work without it.
func (o *Options) projectContext() project.Snapshot {
	change := o.Code.Change
	in := project.Input{
		Code: cmp.Or(change.Head, change.Base), Trusted: cmp.Or(o.HouseRules, change.Base),
		Tokens: o.contextTokens(), Mask: o.Code.Mask.Any, Excluded: o.Code.Excluded,
	}
	for _, f := range change.Read {
		in.Changed = append(in.Changed, f.Path)
	}
	for _, rule := range o.Instructions {
		covers := func(file string) bool { return skip.MatchAny(rule.Paths, file) }
		if slices.ContainsFunc(in.Changed, covers) {
			from := "config, for " + strings.Join(rule.Paths, ", ")
			in.Instructions = append(in.Instructions, project.Rule{From: from, Text: rule.Text, Covers: covers})
		}
	}
	snapshot, err := project.Take(in)
	if err != nil {
		o.Warn("reviewing without project context: %v", err)
		return project.Snapshot{}
	}
	for _, warning := range snapshot.Warnings {
		o.Warn("%s", warning)
	}
	return snapshot
}

// notes gives the lenses the change's stated goal. What people said comes first in the
// allowance, then the messages of the commits that are not among old, newest first.
func (o *Options) notes(old []string) string {
	const shortestCut, longestMessage, bytesPerToken = 600, 4000, 3
	var notes []string
	left := o.contextTokens()
	for _, note := range slices.Concat(o.Guidance, o.Notes) {
		note = o.Code.Mask.Any(diff.Text(note))
		short := shorten.Text(note, max(left, 0)*2)
		if short != note {
			o.Warn("a note for the lenses was cut to fit the context allowance (it begins %.40q); raise budget.context_tokens",
				note)
			note = short
		}
		notes = append(notes, note)
		left -= batching.Tokens(note)
	}
	left = min(left, o.contextTokens()/4)
	isOld := func(c diff.Commit) bool { return slices.Contains(old, c.ID) }
	commits := slices.DeleteFunc(slices.Clone(o.Code.Change.Commits), isOld)
	for i, c := range slices.Backward(commits) {
		message := o.Code.Mask.Any(diff.Text(strings.TrimSpace(c.Message)))
		// Each may have its share of what is left, so the fewer there are, the longer they can be.
		note := commitNote(message, min(max(left*bytesPerToken/(i+1), shortestCut), longestMessage))
		if batching.Tokens(note) > left {
			note = commitNote(message, shortestCut)
		}
		left -= batching.Tokens(note)
		if left < 0 {
			notes = append(notes, fmt.Sprintf("(%d earlier commit messages are not shown.)", i+1))
			break
		}
		notes = append(notes, note)
	}
	return strings.Join(notes, "\n\n")
}

// commitNote cuts a message to about a number of bytes, and says so if it does.
func commitNote(message string, longest int) string {
	short := shorten.Text(message, longest)
	if short != message {
		short += fmt.Sprintf("\n(This message is cut: about %d more bytes are not shown.)", len(message)-longest)
	}
	return "Commit message: " + short
}

// addIntents tells each part what its region's author says it is for.
func (o *Options) addIntents(parts []*Part) {
	intents := map[string]string{}
	for _, part := range parts {
		r := o.Code.Change.Region(part.File)
		if o.ByRegion && r.ID != "" && intents[r.ID] == "" {
			intents[r.ID] = shorten.Text(o.Code.Mask.Any(diff.Text(intentOf(r))), max(o.contextTokens(), len(r.ID)+200))
		}
		part.intent = intents[r.ID]
	}
}

func intentOf(r report.Region) string {
	text := fmt.Sprintf("Region: %s (%s, %s)\n", r.Title, r.ID, r.Tier)
	if r.ID != report.OtherChanges {
		text += r.Summary
	}
	for _, s := range r.Snippets {
		text += fmt.Sprintf("\nSee %s:%d-%d %s", s.File, s.LineStart, s.LineEnd, s.Note)
	}
	return text
}
