package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

const (
	mostChecks  = 20 // in one review, worst first
	mostTurns   = 4
	mostLookups = 4 // in one turn
)

// check gives each blocker to a fresh call that tries to refute it. What a built-in
// rule found is not a model's to overrule.
func (r *run) check(ctx context.Context, findings []report.Finding) {
	if !r.req.SecondCheck || len(r.req.Lenses) == 0 {
		return
	}
	type inquiry struct {
		finding     *report.Finding
		prompt, key string
	}
	var due []inquiry
	for i := range findings {
		f := &findings[i]
		if !f.Holds() || slices.Contains(f.Lenses, report.RulesLens) {
			continue
		}
		code, change := r.caseFor(*f)
		q := inquiry{f, lenses.CheckPrompt(*f, code, change), key(lenses.CheckInstructions(), r.model(report.CheckLens).Name, f.ID, unnumbered(code), unnumbered(change))}
		if f.Check = r.rememberedCheck(q.key); f.Check == nil && len(due) == mostChecks {
			f.Check = &report.Check{Result: report.CheckFailed, Reason: fmt.Sprintf("a review checks at most %d findings", mostChecks)}
		} else if f.Check == nil {
			due = append(due, q)
		}
	}
	r.checks = make([]reading, len(due))
	r.each(len(due), func(i int) {
		q, result := due[i], &r.checks[i]
		result.lens = report.CheckLens
		a, err := r.inquire(ctx, q.prompt, result)
		if err == nil {
			q.finding.Check = a.Check
			r.keep(ctx, result, map[string]*answer{q.key: a})
		} else {
			q.finding.Check = &report.Check{Result: report.CheckFailed, Reason: r.mask.Replace(err.Error())}
		}
		r.emit(Event{Detail: fmt.Sprintf("check of %s: %s", q.finding.ID, q.finding.Check.Result)})
	})
}

// caseFor returns the code around a finding, and the hunks there.
func (r *run) caseFor(f report.Finding) (code, change string) {
	const above = 30
	code = r.lookUp(lenses.Lookup{Tool: "read", Path: f.File, Line: max(f.LineStart-above, 1)})
	if changed := r.change.byPath[f.File]; changed != nil {
		near := *changed
		near.Hunks = slices.DeleteFunc(slices.Clone(near.Hunks), func(h diff.Hunk) bool {
			start := cmp.Or(h.NewStart, h.OldStart)
			return f.LineStart > 0 && (start > f.LineStart+above || start+strings.Count(h.Body, "\n") < f.LineStart-above)
		})
		change = r.fitTool(r.mask.Replace(lenses.Show(&near)))
	}
	return code, change
}

// rememberedCheck returns an earlier result if all that it looked at is as it was. A
// fresh review does not give a finding that stood another roll of the dice.
func (r *run) rememberedCheck(name string) *report.Check {
	a := r.memory.answers[name]
	if a == nil || a.Check == nil || r.req.Fresh && !a.own && a.Check.Result == report.Refuted {
		return nil
	}
	seen, check := "", *a.Check
	for _, lookup := range a.Lookups {
		seen = key(seen, unnumbered(r.lookUp(lookup)))
	}
	if seen != a.Seen || check.Result == report.Refuted && r.ground(&check) != nil {
		return nil
	}
	return &check
}

// inquire holds the conversation. The tools are a form of reply, and not the API's
// own, which some servers lack and some models refuse while they reason.
func (r *run) inquire(ctx context.Context, prompt string, result *reading) (*answer, error) {
	model := r.model(report.CheckLens)
	call := Call{
		Lens: report.CheckLens, Model: model.Name, Schema: lenses.CheckSchema(), AnswerTokens: model.AnswerTokens,
		Messages: []Message{{"system", lenses.CheckInstructions()}, {"user", prompt}},
	}
	a := &answer{}
	for turn := 1; ; turn++ {
		tokens := r.countCall(call)
		if tokens > min(r.callTokens(), r.ceiling()) {
			return nil, errors.New("it would not fit the budget of one call (budget.call_tokens)")
		}
		var response Response
		err := r.caller.withFallback(ctx, call, tokens, result, func(model ModelInfo, call Call) (err error) {
			response, err = r.caller.retry(ctx, model, call, tokens, result)
			return err
		})
		if err == nil && response.Problem != "" {
			err = errors.New(response.Problem)
		}
		if err != nil {
			return nil, err
		}
		check, lookups, err := lenses.ReadCheck(response.Text)
		switch {
		case err != nil:
			return nil, err
		case check != nil:
			const longest = 1000
			check.Reason, check.Quote = clip(r.mask.Replace(check.Reason), longest), clip(r.mask.Replace(check.Quote), longest)
			if a.Check = check; check.Result == report.Stands {
				return a, nil
			}
			if err := r.ground(check); err != nil {
				a.Check = &report.Check{Result: report.Stands, Reason: "a refutation was rejected: " + err.Error()}
			}
			return a, nil
		case turn == mostTurns:
			return nil, fmt.Errorf("it came to no conclusion in %d turns", mostTurns)
		}
		var found []string
		for _, lookup := range lookups[:min(len(lookups), mostLookups)] {
			found = append(found, r.lookUp(lookup))
			a.Lookups, a.Seen = append(a.Lookups, lookup), key(a.Seen, unnumbered(found[len(found)-1]))
		}
		call.Messages = append(call.Messages, Message{"assistant", response.Text}, Message{"user", lenses.CheckResults(found, turn+1 == mostTurns)})
	}
}

var comment = regexp.MustCompile(`^(//|/\*|\* |#( |$)|-- |<!--)`)

// ground makes sure that a refutation cites code that exists, and corrects its line.
func (r *run) ground(c *report.Check) error {
	const shortest = 6
	c.File = r.trueName(c.File)
	src, quote := r.source(c.File), quoted(c.Quote)
	places, whole := r.locate(src, quote)
	if !whole || len(places) == 0 || len(squeeze(c.Quote)) < shortest || r.excluded(c.File) {
		return errors.New("the code that it cites does not exist")
	}
	c.Line = slices.MinFunc(places, func(a, b int) int { return max(a-c.Line, c.Line-a) - max(b-c.Line, c.Line-b) })
	// Anyone can write a comment that says all is well.
	if !slices.ContainsFunc(src.code(c.Line, c.Line+len(quote)-1), func(line string) bool { return line != "" && !comment.MatchString(line) }) {
		return errors.New("it cites only a comment")
	}
	return nil
}
