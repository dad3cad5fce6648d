package desk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/forge/comments"
	"github.com/lensgate/lensgate/internal/ui/render"
)

// DowngradeReason says why the reader's review can only be a comment, or is "".
func (c Conversation) DowngradeReason() string {
	switch {
	case c.Pull == nil:
	case c.Login == "" || c.Pull.Author == "":
		return "it is not known who opened this pull request, or whose token this is"
	case strings.EqualFold(c.Login, c.Pull.Author):
		return "this is your own pull request"
	}
	return ""
}

// A Submission is what a person chose to send, to the pull request that they were shown.
type Submission struct {
	Pull   int
	Head   string
	Drafts []string
	// Cover takes the stored one's ID, if it has none.
	Cover Cover
	// Repeats has the ids of the drafts and the cover that the person was warned about: the forge has an earlier wording.
	Repeats []string
}

// Send posts a submission: one review, and then each reply. Every part carries a hidden key, and the
// forge is asked first, so nothing that it already has goes again. It returns what happened, in words.
func (d *Desk) Send(ctx context.Context, sub Submission) (message string, err error) {
	d.background.sending.Lock()
	defer d.background.sending.Unlock()
	defer d.markForgeStale()
	stored, err := d.loadCover(ctx)
	if err != nil {
		return "", err
	}
	sub.Cover.ID = cmp.Or(sub.Cover.ID, stored.ID)
	if err := d.KeepCover(ctx, sub.Cover); err != nil {
		return "", err
	}
	box, err := d.Outbox(ctx)
	if err != nil {
		return "", err
	}
	s, err := newSendAttempt(d, box, sub)
	if err != nil {
		return "", err
	}
	why := box.DowngradeReason()
	if why != "" && s.cover.Kind != forge.Commenting {
		message = " It went as a comment, because " + why + "."
		s.isDowngraded = true
		if strings.TrimSpace(s.cover.Summary) == "" && len(sub.Drafts) == 0 {
			return "", fmt.Errorf("%s, so this can only be a comment, which needs some text", why)
		}
	}
	if err := s.post(ctx); err != nil {
		return "", s.explain(err)
	}
	return fmt.Sprintf("Sent to pull request %d, with %s.", sub.Pull, render.Plural(s.sent, "draft")) + message, nil
}

// A sendAttempt is one attempt at a submission, with the parts that the forge does not have.
type sendAttempt struct {
	desk         *Desk
	conversation Conversation
	cover        Cover
	isDowngraded bool
	drafts       []Outgoing
	// sent counts the submission's drafts that the forge has, out of total.
	sent, total int
}

func newSendAttempt(d *Desk, box Outbox, sub Submission) (*sendAttempt, error) {
	s := &sendAttempt{desk: d, conversation: box.Conversation, cover: sub.Cover.without(box.Sent), total: len(sub.Drafts)}
	for _, out := range box.Drafts {
		if slices.Contains(sub.Drafts, out.ID) {
			s.drafts = append(s.drafts, out)
		}
	}
	for _, id := range sub.Drafts {
		if box.Sent[id] {
			s.sent++
		}
	}
	// A second wording goes only if the person was warned that the forge has the first.
	repeatsDraft := slices.ContainsFunc(s.drafts, func(out Outgoing) bool {
		return out.Repeats && !slices.Contains(sub.Repeats, out.ID)
	})
	repeatsSummary := box.SummaryRepeats() && !slices.Contains(sub.Repeats, box.Cover.ID)
	switch {
	case box.Pull == nil || box.Failed:
		return nil, fmt.Errorf("nothing more was sent: %s", box.Absent)
	case box.Pull.Number != sub.Pull || box.Pull.Head != sub.Head:
		return nil, errors.New("the pull request has moved since this box was opened; look the drafts over, and send again")
	case s.sent+len(s.drafts) != s.total:
		return nil, errors.New("some of these drafts have been edited or discarded since this box was opened; " +
			"look them over, and send again")
	case repeatsDraft || repeatsSummary:
		return nil, errors.New("nothing more was sent: the forge has an earlier wording of something here; " +
			"look it over, and send again")
	case s.total == 0 && sub.Cover.isBlank():
		return nil, errors.New("there is nothing to send")
	}
	return s, nil
}

func (s *sendAttempt) post(ctx context.Context) error {
	if err := s.postReview(ctx); err != nil {
		return err
	}
	for _, out := range s.drafts {
		if out.ReplyTo == 0 || out.InSummary {
			continue
		}
		err := s.writeOnce(ctx, []string{out.ID}, func(ctx context.Context) error {
			return s.conversation.client.Reply(ctx, s.conversation.Pull.Number, out.ReplyTo, comments.WithKeys(out.Body, out.ID))
		})
		if err == nil {
			s.sent++
			err = s.desk.Discard(ctx, out.ID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *sendAttempt) postReview(ctx context.Context) error {
	review := forge.Review{Commit: s.conversation.Pull.Head, Kind: s.cover.Kind}
	var paragraphs, bodyKeys, drafts []string
	summary := strings.TrimSpace(s.cover.Summary)
	if summary != "" {
		paragraphs = []string{summary}
		bodyKeys = []string{s.cover.ID, s.cover.summaryKey()}
	}
	for _, out := range s.drafts {
		switch {
		case out.InSummary:
			paragraphs = append(paragraphs, out.forSummary())
			bodyKeys = append(bodyKeys, out.ID)
		case out.ReplyTo != 0:
			continue
		default:
			review.Remarks = append(review.Remarks, forge.LineRemark{
				File: out.File, Start: out.On.First, Line: out.On.Last, Old: out.Old, Body: comments.WithKeys(out.Body, out.ID),
			})
		}
		drafts = append(drafts, out.ID)
	}
	if s.isDowngraded {
		review.Kind = forge.Commenting
	}
	// A downgraded verdict with no text has no body to carry its key.
	if s.cover.Kind != forge.Commenting && (!s.isDowngraded || paragraphs != nil) {
		bodyKeys = append(bodyKeys, s.cover.verdictKey())
	}
	if bodyKeys != nil {
		review.Body = comments.WithKeys(strings.Join(paragraphs, "\n\n"), bodyKeys...)
	}
	most := s.conversation.client.MaxText()
	if len(review.Body) > most {
		return fmt.Errorf("the summary, with the drafts that go in it, has %d bytes, and the forge takes %d; shorten them",
			len(review.Body), most)
	}
	if review.Body != "" || review.Remarks != nil {
		write := func(ctx context.Context) error {
			return s.conversation.client.Review(ctx, s.conversation.Pull.Number, review)
		}
		if err := s.writeOnce(ctx, slices.Concat(bodyKeys, drafts), write); err != nil {
			return err
		}
	}
	s.sent += len(drafts)
	return errors.Join(s.desk.Mark(ctx, "drafts", false, drafts...), s.desk.Store.Delete(ctx, s.desk.prefix+"cover"))
}

// writeOnce makes a write, and if its answer is lost, looks for its keys on the forge.
// Whether to try again is the person's choice.
func (s *sendAttempt) writeOnce(ctx context.Context, keys []string, write func(context.Context) error) error {
	const longestWrite = 2 * time.Minute
	limited, cancel := context.WithTimeout(ctx, longestWrite)
	defer cancel()
	return comments.Once(ctx, 1, func() error { return write(limited) }, func() (bool, error) {
		c, err := s.desk.requirePull(ctx)
		return !slices.ContainsFunc(keys, func(key string) bool { return !c.Sent[key] }), err
	})
}

// explain says how far a submission got.
func (s *sendAttempt) explain(err error) error {
	if errors.Is(err, comments.ErrUnconfirmed) {
		return fmt.Errorf("the forge's answer was lost, so it may have more than the %d of %d drafts that it confirmed. "+
			"The rest are kept, and sending again is safe, since the forge is asked first: %w", s.sent, s.total, err)
	}
	return fmt.Errorf("%d of %d drafts were sent, and the rest are kept: %w", s.sent, s.total, err)
}
