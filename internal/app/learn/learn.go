// Package learn turns decisions that people keep making into proposed house rules. It calls
// no model and changes nothing: its result is a patch, for a person to read and commit.
package learn

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/stats"
	"github.com/lensgate/lensgate/internal/review/project"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/report"
)

// maxProposals keeps a patch short enough to be read.
const maxProposals = 20

// Options say what to learn from, and where the rules go.
type Options struct {
	Min   int // how many similar decisions make a rule
	Since time.Time
	To    Target // "" for REVIEW.md, or config if that file cannot be patched
}

// A Proposal is one rule, with the decisions behind it.
type Proposal struct {
	Rule string `json:"rule"`
	// Paths are the files and folders that it is for. With none, it is for the whole repository.
	Paths     []string   `json:"paths"`
	Cautions  []string   `json:"cautions"`
	Decisions []Decision `json:"decisions"` // oldest first
}

// Covered is a repeated decision that a present rule already speaks of.
type Covered struct {
	From      string     `json:"from"`
	Rule      string     `json:"rule"`
	Decisions []Decision `json:"decisions"`
}

// A Result is what there is to learn.
type Result struct {
	Proposals []Proposal `json:"proposals"`
	// File is what Patch changes, from the top of the repository. Both are "" if there is no proposal.
	File    string    `json:"file"`
	Patch   string    `json:"patch"`
	Covered []Covered `json:"already_covered"`
	LeftOut LeftOut   `json:"left_out"`

	Unreadable   []journal.Unreadable `json:"unreadable"`
	Notes        []string             `json:"notes"`
	minDecisions int                  // as in Options.Min
}

// Run proposes rules from the decisions on a repository's changes.
func Run(w *app.Workspace, stories []*journal.ChangeHistory, o Options) (*Result, error) {
	r := &Result{Proposals: []Proposal{}, Covered: []Covered{}, Notes: []string{}, minDecisions: o.Min}
	var decisions []Decision
	decisions, r.LeftOut = gather(stories, o.Since)
	var groups []*group
	var files []string
	for _, g := range groupAlike(decisions) {
		if len(g.decisions) < o.Min {
			r.LeftOut.Rare += len(g.decisions)
			continue
		}
		groups = append(groups, g)
		for _, d := range g.decisions {
			files = append(files, d.File)
		}
	}
	present, err := w.HouseRules(files)
	if err != nil {
		return nil, err
	}
	var rules []houseRule
	for _, p := range present {
		rules = append(rules, splitRules(p.From, p.Text, p.Covers)...)
	}
	unproposed := 0
	for _, g := range groups {
		rest := r.setCoveredAside(g, rules)
		switch {
		case len(rest) < o.Min:
			r.LeftOut.Rare += len(rest)
		case len(r.Proposals) == maxProposals:
			unproposed++
		default:
			r.Proposals = append(r.Proposals, propose(rest))
		}
	}
	if unproposed > 0 {
		r.note("%d rarer rule(s) are held back; commit these and run it again to see them", unproposed)
	}
	if len(r.Proposals) == 0 {
		return r, nil
	}
	r.warnIfTooLong(present, w.Config.Budget.ContextTokens)
	return r, r.makePatch(w, o.To)
}

// setCoveredAside adds to r.Covered the decisions of a group that a present rule covers, and returns the rest.
func (r *Result) setCoveredAside(g *group, rules []houseRule) []Decision {
	var subjects []wording
	seen := map[string]bool{}
	for _, d := range g.decisions {
		if !seen[d.Subject] {
			seen[d.Subject] = true
			asInRule := strings.Trim(quoted(d.Subject), "`")
			subjects = append(subjects, newWording(asInRule))
		}
	}
	rest := slices.Clone(g.decisions)
	for _, rule := range rules {
		if !slices.ContainsFunc(subjects, rule.subject.isLike) {
			continue
		}
		covered := Covered{From: rule.from, Rule: app.MaskText(rule.text)}
		rest = slices.DeleteFunc(rest, func(d Decision) bool {
			applies := rule.appliesTo(d.File)
			if applies {
				covered.Decisions = append(covered.Decisions, d.masked())
			}
			return applies
		})
		if len(covered.Decisions) > 0 {
			r.Covered = append(r.Covered, covered)
		}
	}
	return rest
}

func propose(decisions []Decision) Proposal {
	p := Proposal{Paths: append([]string{}, narrowestPaths(decisions)...), Cautions: cautions(decisions)}
	p.Rule = composeRule(decisions, p.Paths)
	for _, d := range decisions {
		p.Decisions = append(p.Decisions, d.masked())
	}
	return p
}

// masked hides any secret that was pasted into a reason.
func (d Decision) masked() Decision {
	d.Subject, d.Reason = app.MaskText(d.Subject), app.MaskText(d.Reason)
	return d
}

// cautions are the reasons to think twice about a rule.
func cautions(decisions []Decision) []string {
	list := []string{}
	first := decisions[0]
	all := func(test func(Decision) bool) bool {
		return !slices.ContainsFunc(decisions, func(d Decision) bool { return !test(d) })
	}
	if first.Kind == Answer && !all(func(d Decision) bool { return strings.EqualFold(d.Reason, first.Reason) }) {
		list = append(list, "the answers are not the same, and the rule takes the latest")
	}
	if all(func(d Decision) bool { return d.Kind == Dispute && d.Outcome != stats.Refuted }) {
		list = append(list, "none of these disputes was upheld by a second check or a waiver")
	}
	if all(func(d Decision) bool { return d.Kind != Dispute && d.By == first.By }) {
		list = append(list, "one person made all these decisions")
	}
	if slices.ContainsFunc(decisions, func(d Decision) bool { return d.Severity == report.Critical || d.Lens == "security" }) {
		list = append(list, "it would quieten critical or security findings")
	}
	return list
}

// warnIfTooLong adds a note if the house rules would outgrow the tokens that a review allows them.
func (r *Result) warnIfTooLong(present []project.Rule, allowance int) {
	var all strings.Builder
	for _, rule := range present {
		all.WriteString(rule.Text)
	}
	for _, p := range r.Proposals {
		all.WriteString(p.Rule)
	}
	tokens := batching.Tokens(all.String())
	if tokens > allowance {
		r.note("with these, the house rules come to %d tokens, and a review has room for %d; raise budget.context_tokens",
			tokens, allowance)
	}
}

func (r *Result) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}
