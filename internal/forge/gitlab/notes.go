package gitlab

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/lensgate/lensgate/internal/forge"
)

// notes lists what people and bots have written outside the diff, oldest first.
func (c *Client) notes(ctx context.Context, number int) ([]api.Note, error) {
	oldestFirst := url.Values{"order_by": {"created_at"}, "sort": {"asc"}}
	notes, err := list[api.Note](ctx, c, c.path("merge_requests/%d/notes", number), oldestFirst)
	return slices.DeleteFunc(notes, func(note api.Note) bool { return note.System || note.Type == api.DiffNote }), err
}

// newRemark takes any note that was touched for edited, until [Client.addHistory] knows better.
func newRemark(note api.Note) forge.Remark {
	author := note.Author.Username
	remark := forge.Remark{ID: note.ID, Author: author, Body: note.Body, Bot: botName.MatchString(author)}
	if note.CreatedAt != nil {
		remark.At = note.CreatedAt.UTC()
	}
	remark.Edited = note.UpdatedAt == nil || note.UpdatedAt.After(remark.At)
	return remark
}

// Comments implements [forge.Comments]. It includes the discussions that are on no line.
func (c *Client) Comments(ctx context.Context, number int) ([]forge.Remark, error) {
	notes, err := c.notes(ctx, number)
	if err != nil {
		return nil, err
	}
	var remarks []forge.Remark
	for _, note := range notes {
		if !strings.HasSuffix(note.Body, reviewMark) {
			remarks = append(remarks, newRemark(note))
		}
	}
	return remarks, c.addHistory(ctx, number, remarks)
}

// AddComment implements [forge.Comments].
func (c *Client) AddComment(ctx context.Context, number int, body string) error {
	path := c.path("merge_requests/%d/notes", number)
	_, err := create[api.Note](ctx, c, path, api.CreateMergeRequestNoteOptions{Body: &body})
	return err
}

// Edit implements [forge.Comments].
func (c *Client) Edit(ctx context.Context, number int, remark forge.Ref, body string) error {
	path := c.path("merge_requests/%d/notes/%d", number, remark.ID)
	return c.write(ctx, http.MethodPut, path, api.UpdateMergeRequestNoteOptions{Body: &body})
}

// Delete implements [forge.Comments].
func (c *Client) Delete(ctx context.Context, number int, remark forge.Ref) error {
	return c.remove(ctx, c.path("merge_requests/%d/notes/%d", number, remark.ID))
}

var emoji = map[forge.Reaction]string{
	forge.Seen: "eyes", forge.Done: "thumbsup", forge.Mistaken: "confused", forge.Denied: "thumbsdown",
}

// isTaken reports whether a reaction was refused because the same user has given it already.
func isTaken(err error) bool { return isAnswer(err, http.StatusNotFound, "already been taken") }

// React implements [forge.Comments].
func (c *Client) React(ctx context.Context, number int, remark forge.Ref, reaction forge.Reaction) error {
	path := c.path("merge_requests/%d/notes/%d/award_emoji", number, remark.ID)
	err := c.write(ctx, http.MethodPost, path, api.CreateAwardEmojiOptions{Name: emoji[reaction]})
	if isTaken(err) {
		return nil
	}
	return err
}

// Lock implements [forge.Comments].
func (c *Client) Lock(ctx context.Context, number int) (unlock func(), err error) {
	path := c.path("merge_requests/%d/award_emoji", number)
	var id int64
	return forge.ReactionLock{
		Add: func() (added bool, age time.Duration, err error) {
			reaction, err := create[api.AwardEmoji](ctx, c, path, api.CreateAwardEmojiOptions{Name: emoji[forge.Seen]})
			id = reaction.ID
			if !isTaken(err) {
				return err == nil, 0, err
			}
			id, age, err = c.findLock(ctx, path)
			return false, age, err
		},
		Remove: func() error { return c.remove(ctx, c.path("merge_requests/%d/award_emoji/%d", number, id)) },
	}.Take(ctx)
}

// findLock returns the lock and its age by GitLab's clock, or zeros if it has just been given back.
func (c *Client) findLock(ctx context.Context, path string) (id int64, age time.Duration, err error) {
	self, header, err := call[api.BasicUser](ctx, c, request{method: http.MethodGet, path: "v4/user"})
	if err != nil {
		return 0, 0, err
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	reactions, err := list[api.AwardEmoji](ctx, c, path, nil)
	for _, reaction := range reactions {
		if reaction.User.ID == self.ID && reaction.Name == emoji[forge.Seen] && reaction.CreatedAt != nil {
			return reaction.ID, now.Sub(*reaction.CreatedAt), nil
		}
	}
	return 0, 0, err
}
