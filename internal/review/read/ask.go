package read

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/review/answers"
	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/internal/review/evidence"
	"github.com/lensgate/lensgate/internal/review/shorten"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// errCutOff asks for a smaller batch.
var errCutOff = errors.New("the reply was cut off at its length limit (model.answer_tokens)")

// ask gets a reply that can be relied on, or fails. If the call is divisible, a reply that
// is cut off is not asked for again.
func (r *Reader) ask(
	ctx context.Context, call calls.Call, lookups *lookupSession, divisible bool,
) (reading answers.Reading, cutOff bool) {
	x := &exchange{divisible: divisible, lookups: lookups}
	conversation := calls.Conversation{Call: call, ModelOf: lookups.lens, Tokens: lookups.opening, Respond: x.respond}
	reading.Lens = call.Lens
	reading.Err = r.caller.Converse(ctx, conversation, &reading.Totals)
	lookups.reservation.Release()
	if reading.Err == nil {
		reading.Reply = x.last
		if len(x.doubted) > 0 && len(x.findings) == 0 {
			r.caller.Tell(fmt.Sprintf("%s: asked what it meant by %.200q, it said that it found nothing",
				call.Lens, x.doubted[0].Text))
		}
	}
	// The findings of an unusable reply are kept too. Merging removes any that the lens then repeated.
	reading.Findings, reading.Question = x.allFindings(r.plan.Code), x.question
	reading.Lookups = lookups.ran
	reading.Denied = lookups.warnings
	return reading, x.cutOff
}

// An exchange is the turns in which a lens gives one answer.
type exchange struct {
	divisible bool
	lookups   *lookupSession

	last     lenses.Reply
	findings []report.Finding
	drafts   []report.Finding // given with a request to look
	question string
	// doubted has the statements that the lens was asked to explain, since they may or may not describe a problem.
	doubted  []lenses.Statement
	cutOff   bool
	restated bool // the lens has been asked to restate its reply
	// expected is how many items an earlier reply reported, if some of them could not be read.
	// A later reply must report at least as many.
	expected int
}

// respond shows a lens what it asks to see, or else checks its answer.
func (x *exchange) respond(turn int, response calls.Response) (next string, err error) {
	if turn == 1 { // the fallback model starts anew
		x.doubted, x.restated = nil, false
		x.lookups.start()
	}
	reply, problem := lenses.ReadReply(response.Text)
	switch {
	case response.Problem != "":
		next, err = x.checkReply(reply, errors.New(response.Problem), response.CutOff)
	case len(reply.Lookups) > 0 && (problem != nil || x.lookups.wantsMore(reply.Lookups)):
		// Its statements are judged only in its final answer, but its findings are kept from now on.
		_, found := splitStated(reply)
		x.record(reply, len(found), false)
		x.drafts = append(x.drafts, found...)
		next, err = x.lookups.serve(response.Text, reply.Lookups)
	default:
		next, err = x.checkReply(reply, problem, response.CutOff)
	}
	if next != "" {
		x.lookups.tokens += x.lookups.sizer.CountTurn(response.Text, next)
	}
	return next, err
}

// checkReply gives a lens one chance to restate an unreadable reply, and one to explain a doubtful statement.
func (x *exchange) checkReply(reply lenses.Reply, problem error, cutOff bool) (next string, err error) {
	// A doubtful statement becomes a finding only after the lens has been asked about it.
	asked := len(x.doubted) > 0
	stated, found := splitStated(reply)
	if !asked {
		stated = nil
	}
	x.record(reply, len(found)+len(stated), cutOff)
	x.findings = slices.Concat(x.findings, found, stated)
	problem = cmp.Or(problem, x.checkNothingOmitted(reply))
	onlyInDoubt := problem == nil && len(reply.Doubtful) > len(stated)
	if onlyInDoubt {
		problem = fmt.Errorf("it is not clear whether its %s statement describes a problem: %.300q",
			reply.Doubtful[0].Category, reply.Doubtful[0].Text)
	}

	switch {
	case problem == nil:
		return "", nil
	case cutOff && x.divisible:
		return "", calls.NoFallback(errCutOff)
	case x.restated && (asked || !onlyInDoubt):
		return "", fmt.Errorf("no usable reply after a chance to restate: %w", problem)
	}
	const longestProblem = 160
	x.doubted, x.restated = reply.Doubtful, true
	return lenses.Restate(errors.New(shorten.Text(problem.Error(), longestProblem))) + askAbout(reply.Doubtful), nil
}

// record keeps what a reply says besides its findings. given is the number of those.
func (x *exchange) record(reply lenses.Reply, given int, cutOff bool) {
	x.last, x.cutOff = reply, cutOff
	x.question = cmp.Or(reply.Question, x.question)
	if reply.Unreadable > 0 {
		x.expected = max(x.expected, given+reply.Unreadable)
	}
}

// allFindings adds each draft that the answer did not report as severely on the same lines.
// A draft's replacement was written before the lens had seen what it needed.
func (x *exchange) allFindings(code *evidence.Code) []report.Finding {
	all := slices.Clone(x.findings)
	for _, draft := range x.drafts {
		draft.BlockAt = code.BlockAt(code.TrueName(draft.File))
		supersedes := func(f report.Finding) bool {
			f.BlockAt = draft.BlockAt
			asSevere := (f.Blocks() || !draft.Blocks()) && (f.Serious() || !draft.Serious())
			sameLines := f.File == draft.File && evidence.Overlap(f, draft)
			return sameLines && asSevere && report.SameDefect(draft, f)
		}
		if !slices.ContainsFunc(x.findings, supersedes) {
			draft.Replacement = ""
			all = append(all, draft)
		}
	}
	return all
}

// checkNothingOmitted returns an error if a reply leaves out something that an earlier one began to report.
func (x *exchange) checkNothingOmitted(reply lenses.Reply) error {
	given := len(reply.Findings)
	if reply.Question != "" {
		given++
	}
	if given < x.expected {
		return errors.New("something that it reported could not be read, and it did not report that again")
	}
	return nil
}

// splitStated separates the findings that were made of a reply's statements from its own.
func splitStated(reply lenses.Reply) (stated, own []report.Finding) {
	for _, f := range reply.Findings {
		statement := lenses.Statement{Category: f.Category, Text: f.Detail}
		if f.File == "" && f.Title == "" && slices.Contains(reply.Doubtful, statement) {
			stated = append(stated, f)
		} else {
			own = append(own, f)
		}
	}
	return stated, own
}

func askAbout(doubtful []lenses.Statement) string {
	var fields []string
	for _, s := range doubtful {
		fields = append(fields, "`"+s.Category+"`")
	}
	if len(fields) == 0 {
		return ""
	}
	return fmt.Sprintf("\n\nIf you meant in %s that there is no problem, write exactly \"none found\" there, in English. "+
		"If there is one, give it as a finding, and write that finding's title there.",
		strings.Join(slices.Compact(fields), " and "))
}
