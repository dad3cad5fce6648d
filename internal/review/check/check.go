// Package check gives each blocker to a fresh call that tries to refute it.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/answers"
	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/internal/review/digest"
	"github.com/lensgate/lensgate/internal/review/evidence"
	"github.com/lensgate/lensgate/internal/review/lookup"
	"github.com/lensgate/lensgate/internal/review/shorten"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

const (
	mostChecks = 20 // in one review, worst first
	mostTurns  = lookup.MostRounds + 1
)

// A Checker checks the findings of one review.
type Checker struct {
	Code   *evidence.Code
	Caller *calls.Caller
	Cache  *answers.Cache
	// Disputes has the author's objections, by id.
	Disputes map[string]string
}

// A Result is one check, and what it took.
type Result struct {
	answers.Check
	calls.Totals
}

// All checks some findings, and returns a result for each.
func (c *Checker) All(ctx context.Context, findings []report.Finding) []Result {
	results := make([]Result, len(findings))
	var due []int
	prompts, keys := make([]string, len(findings)), make([]string, len(findings))
	for i, f := range findings {
		prompts[i], keys[i] = c.prompt(f)
		known := c.recall(f, keys[i])
		switch {
		case known != nil:
			results[i].Check = *known
		case len(due) == mostChecks:
			results[i].Check = failed(fmt.Sprintf("a review checks at most %d findings", mostChecks))
		default:
			due = append(due, i)
		}
	}
	c.Caller.MakeRoomForChecks(len(due))
	c.Caller.Each(len(due), func(n int) {
		i := due[n]
		results[i] = c.check(ctx, findings[i], prompts[i], keys[i])
		c.Caller.Tell(fmt.Sprintf("check of %s: %s", findings[i].ID, results[i].Result))
	})
	return results
}

func failed(why string) answers.Check {
	return answers.Check{Check: report.Check{Result: report.CheckFailed, Reason: why}}
}

// prompt returns the first message of a finding's check, and the key of its result.
func (c *Checker) prompt(f report.Finding) (prompt, key string) {
	code := lookup.Fit(c.Caller.Sizer, c.Code.LookUp(evidence.CheckOpening(f)))
	hunks := c.hunksNear(f)
	// A refutation releases the whole finding, so it must answer every report that was merged into it.
	also := ""
	if len(f.AlsoTitled) > 0 {
		also = "\nAlso reported as follows. It is refuted only if these are too: " + strings.Join(f.AlsoTitled, "; ")
	}
	if dispute := c.Disputes[f.ID]; dispute != "" {
		also += "\nThe author disputes it, saying: " + c.Code.Mask.Any(dispute)
	}
	f.Detail += also
	model := c.Caller.Models.For(report.CheckLens).Identity()
	key = digest.Long(lenses.CheckInstructions(), model, f.ID, f.Title+also, digest.Unnumbered(code), digest.Unnumbered(hunks))
	return lenses.CheckPrompt(f, code, hunks), key
}

func (c *Checker) hunksNear(f report.Finding) string {
	changed := c.Code.Change.File(f.File)
	if changed == nil {
		return ""
	}
	near := *changed
	near.Hunks = slices.DeleteFunc(slices.Clone(near.Hunks), func(h diff.Hunk) bool {
		start := cmp.Or(h.NewStart, h.OldStart)
		end := start + strings.Count(h.Body, "\n")
		return f.LineStart > 0 && (start > f.LineStart+evidence.CheckReach || end < f.LineStart-evidence.CheckReach)
	})
	return lookup.Fit(c.Caller.Sizer, c.Code.Show(&near))
}

// recall returns an earlier result if all that it read is as it was, or nil.
func (c *Checker) recall(f report.Finding, key string) *answers.Check {
	known := c.Cache.Check(key)
	if known == nil || known.Read == "" || known.Read != c.Code.CheckDigest(f, known.Check, known.Lookups) {
		return nil
	}
	return known
}

// check holds the conversation about one finding. Lookups are asked for in the reply's JSON, and not by the
// API's tool calls, which some servers lack and some models refuse while they reason.
func (c *Checker) check(ctx context.Context, f report.Finding, prompt, key string) (result Result) {
	call := calls.Call{
		Lens: report.CheckLens, Schema: lenses.CheckSchema(), Messages: calls.Opening(lenses.CheckInstructions(), prompt),
	}
	call.SharedBytes = len(prompt) // Most checks make a lookup, and so send the prompt again.
	sizer := c.Caller.Sizer
	err := c.Caller.Converse(ctx, calls.Conversation{
		Call: call, ModelOf: report.CheckLens, Tokens: sizer.CountCall(call), MostTokens: sizer.Budget(),
		Respond: func(turn int, reply calls.Response) (string, error) {
			next, err := c.respond(turn, reply, &result.Check)
			if err != nil {
				return "", calls.NoFallback(err)
			}
			return next, nil
		},
	}, &result.Totals)
	if err != nil {
		result.Check = failed(c.Code.Mask.Known(err.Error()))
		return result
	}
	result.Read = c.Code.CheckDigest(f, result.Check.Check, result.Lookups)
	c.Cache.KeepCheck(ctx, key, result.Check, &result.Totals)
	return result
}

// respond records a conclusion in result, or else returns what the check asked to see.
func (c *Checker) respond(turn int, reply calls.Response, result *answers.Check) (next string, err error) {
	if reply.Problem != "" {
		return "", errors.New(reply.Problem)
	}
	conclusion, lookups, err := lenses.ReadCheck(reply.Text)
	switch {
	case err != nil:
		return "", err
	case conclusion != nil:
		result.Check = c.accept(*conclusion)
		return "", nil
	case turn == mostTurns:
		return "", fmt.Errorf("it came to no conclusion in %d turns", mostTurns)
	}
	ran, found := lookup.Run(c.Code, c.Caller.Sizer, lookups, lookup.MostTokens(c.Caller.Sizer))
	result.Lookups = append(result.Lookups, ran...)
	return lenses.CheckResults(found, turn+1 == mostTurns), nil
}

// accept lets a refutation count only if it rests on real code.
func (c *Checker) accept(check report.Check) report.Check {
	const longest = 1000
	check.Reason = shorten.Text(c.Code.Mask.Known(check.Reason), longest)
	check.Quote = shorten.Text(c.Code.Mask.Known(check.Quote), longest)
	if check.Result != report.Refuted {
		return check
	}
	if err := c.Code.VerifyRefutation(&check); err != nil {
		return report.Check{Result: report.Stands, Reason: "a refutation was rejected: " + err.Error()}
	}
	return check
}
