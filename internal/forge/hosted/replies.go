package hosted

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/forge/comments"
	"github.com/lensgate/lensgate/internal/review/track"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// A request is an ask or a dispute that this run is to answer.
type request struct {
	comment forge.Comment
	command forge.Command // without the finding's id
	finding string
	earlier []string // what was said in its thread before

	reply string // inert Markdown
	err   error
}

// mostRequests bounds how many requests one run answers that their own runs did not. The next run takes up the rest.
const mostRequests = 5

// takeRequest notes an ask or a dispute, before the review. Every dispute is told to every
// review, so that losing the store cannot undo what one achieved.
func (r *run) takeRequest(ctx context.Context, state *journal.State, comment forge.Comment, command forge.Command) error {
	id, text := r.splitID(ctx, state, comment, command)
	f, known := r.findFinding(ctx, state, id)
	switch {
	case !r.Comments:
		return invalidCommand{errors.New("it needs comments to be switched on")}
	case id == "" || !known && id != r.page.FindingOf(comment):
		return invalidCommand{errors.New("write it in a finding's thread, or start it with the finding's id")}
	case text == "":
		missing := map[string]string{"ask": "question", "dispute": "reason"}[command.Verb]
		return invalidCommand{fmt.Errorf("it needs a %s; comment again with one", missing)}
	case known:
		id = f.ID
	}
	if command.Verb == "dispute" {
		if err := r.checkDisputable(state, f); err != nil {
			return invalidCommand{err}
		}
		r.engine.Disputes[id] = text
	}
	// Only our reply shows that it was answered, since a reaction may be anyone's.
	if r.page.HasReplyTo(comment) || len(r.requests) >= mostRequests && !r.isTrigger(comment) {
		return nil
	}
	r.byHand = r.byHand || command.Verb == "dispute"
	command.Rest = text
	r.requests = append(r.requests, &request{comment: comment, command: command, finding: id, earlier: r.page.Before(comment)})
	return nil
}

func (r *run) checkDisputable(state *journal.State, f report.Finding) error {
	f.Waived = slices.ContainsFunc(state.Waivers, func(w report.Waiver) bool { return w.Covers(f, time.Now()) })
	switch {
	case f.Waived || !f.Blocks():
		return errors.New("this finding does not hold the gate, so it has no second check; a waiver closes it")
	case !track.NeedsCheck(f):
		return errors.New("a built-in rule or a linter found this, and no model may overrule one; fix it or waive it")
	case !r.engine.Config.Review.SecondCheck:
		return errors.New("the second check is switched off (review.second_check); fix it or waive it")
	}
	return nil
}

// answerRequests writes the replies, once the review has ended.
func (r *run) answerRequests(ctx context.Context, x *app.Explainer) {
	if len(r.requests) == 0 {
		return
	}
	findings := r.findings()
	for _, q := range r.requests {
		i := slices.IndexFunc(findings, func(f comments.Finding) bool { return f.ID == q.finding })
		switch {
		case ctx.Err() != nil:
		case i < 0:
			q.err = errors.New("this finding is no longer reported")
		case q.command.Verb == "dispute":
			q.reply, q.err = r.disputeResult(findings[i])
		default:
			q.reply, q.err = r.ask(ctx, x, findings[i].Finding, q)
		}
		// A request that there was no time for is left to another run.
		if ctx.Err() != nil && q.reply == "" {
			q.err = nil
			r.Unposted = true
		}
	}
}

func (r *run) ask(ctx context.Context, x *app.Explainer, f report.Finding, q *request) (string, error) {
	if !r.engine.CanCallModel(false) {
		return "", errors.New("lensgate has no model to ask")
	}
	answer := x.Answer(ctx, f, q.earlier, q.command.Rest)
	if answer.Text == "" {
		return "", errors.New(answer.Failure)
	}
	return render.CommentProse(answer.Text) + "\n\n<sub>A model wrote this, and it decides nothing.</sub>", nil
}

func (r *run) disputeResult(f comments.Finding) (string, error) {
	switch {
	case f.State == comments.Refuted:
		return "The second check looked again, and **refuted** the finding: " + render.CommentText(f.Why), nil
	case f.State != comments.Open:
		return "This finding no longer holds the gate.", nil
	case r.Report == nil || r.Report.Model == report.NoModel:
		return "", errors.New("no model could look again; the summary says why")
	}
	// Only the report has a check that failed.
	listed, _ := app.Find(r.Report.Findings, f.ID)
	switch {
	case listed.Check == nil:
		return "", errors.New("the second check was not made, so the finding stands")
	case listed.Check.Result == report.CheckFailed:
		return "", errors.New("the second check failed, so the finding stands: " + listed.Check.Reason)
	}
	return "The second check looked again, and the finding **stands**. " + render.CommentText(listed.Check.Reason), nil
}

// acknowledge shows at once that a command which takes a while has been seen.
func (r *run) acknowledge(ctx context.Context) {
	c := r.event.Comment
	slow := func(command forge.Command) bool { return command.Verb == "review" || command.IsRequest() }
	if r.Comments && c != nil && !c.Bot && slices.ContainsFunc(c.Commands, slow) {
		_ = r.Forge.React(ctx, r.event.Number, c.Ref(), forge.Seen) // Another reaction follows at the end.
	}
}

// answers returns the reaction and the reply for the comment that started this run, and for any that no run has answered.
func (r *run) answers() (answers []comments.Answer) {
	const mostLate = 20
	for _, h := range r.received {
		isTrigger := r.isTrigger(h.Comment)
		takenUp := slices.ContainsFunc(r.requests, func(q *request) bool { return q.comment.Ref() == h.Ref() })
		alreadyAnswered := h.Acknowledged && !takenUp
		passedOver := !isTrigger && (h.Edited || len(answers) >= mostLate)
		if h.Bot || alreadyAnswered || passedOver {
			continue
		}
		answer, settled := r.answer(h)
		if settled || isTrigger {
			answers = append(answers, answer)
		}
	}
	c := r.event.Comment
	wasRead := slices.ContainsFunc(r.received, func(h receivedComment) bool { return r.isTrigger(h.Comment) })
	if c == nil || c.Bot || r.page.IsForAnother(*c) || wasRead {
		return answers
	}
	answer := comments.Answer{To: *c, Reaction: forge.Seen} // the run ended before it read the comments
	if r.Refusal != nil && !r.Retryable {
		answer.Reaction = forge.Mistaken
		answer.Reply = notCarriedOut(c.Commands[0], r.Refusal)
	}
	return append(answers, answer)
}

// answer returns the reaction and the reply for one comment. It is not settled if another run could come to another result.
func (r *run) answer(h receivedComment) (a comments.Answer, settled bool) {
	a = comments.Answer{To: h.Comment, Reaction: forge.Done}
	if h.denied {
		a.Reaction = forge.Denied
		return a, true
	}
	var parts []string
	isTrigger := r.isTrigger(h.Comment)
	unanswered := 0
	fail := func(command forge.Command, err error) {
		a.Reaction = forge.Mistaken
		parts = append(parts, notCarriedOut(command, err))
	}
	for i, command := range h.Commands {
		err := h.errors[i]
		switch {
		case err != nil && (isTrigger || r.NeedsManualRetry || errors.As(err, new(invalidCommand))):
			fail(command, err)
		case err != nil, command.Verb == "review" && (!isTrigger || r.Refusal != nil && r.Retryable):
			unanswered++
		case command.Verb == "review" && r.Refusal != nil:
			fail(command, r.Refusal)
		case command.IsRequest() && !r.page.HasReplyTo(h.Comment):
			unanswered++
		}
	}
	for _, q := range r.requests {
		switch {
		case q.comment.Ref() != h.Ref():
		case q.err != nil:
			fail(q.command, q.err)
			unanswered--
		case q.reply != "":
			parts = append(parts, q.reply)
			unanswered--
		}
	}
	if unanswered > 0 {
		return comments.Answer{To: h.Comment, Reaction: forge.Seen}, false
	}
	a.Reply = joinReply(parts)
	return a, true
}

// joinReply makes one comment of the replies to several commands, and leaves out those that do not fit.
func joinReply(parts []string) string {
	const mostParts, longest = 5, 60_000
	var reply string
	parts = slices.Compact(parts)
	for _, part := range parts[:min(len(parts), mostParts)] {
		if len(reply)+len(part) < longest {
			reply += part + "\n\n"
		}
	}
	return strings.TrimSpace(reply)
}

func notCarriedOut(command forge.Command, err error) string {
	name := strings.TrimSpace("/lensgate " + command.Verb)
	return render.CommentText(fmt.Sprintf("The command `%.40s` was not carried out: %.600v.", name, err))
}
