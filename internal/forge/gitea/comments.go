package gitea

import (
	"context"
	"net/http"
	"slices"
	"time"

	api "code.gitea.io/sdk/gitea"

	"github.com/lensgate/lensgate/internal/forge"
)

var emoji = map[forge.Reaction]string{forge.Seen: "eyes", forge.Done: "+1", forge.Mistaken: "confused", forge.Denied: "-1"}

func newRemark(id int64, author *api.User, body string, created, updated time.Time) forge.Remark {
	return forge.Remark{
		ID: id, Author: loginOf(author), Body: body, At: created.UTC(), Bot: isBot(author), Edited: updated.After(created),
	}
}

// readAcknowledgement costs a request, so it asks only for a remark that gives commands.
func (c *Client) readAcknowledgement(ctx context.Context, remark *forge.Remark) error {
	if len(remark.Comment(0).Commands) == 0 {
		return nil
	}
	reactions, err := checked(c.sdk(ctx).GetIssueCommentReactions(c.owner, c.name, remark.ID))
	remark.Acknowledged = slices.ContainsFunc(reactions, func(r *api.Reaction) bool {
		return r.Reaction == emoji[forge.Done] || r.Reaction == emoji[forge.Mistaken] || r.Reaction == emoji[forge.Denied]
	})
	return ignoreNotFound(err)
}

// Comments implements [forge.Comments].
func (c *Client) Comments(ctx context.Context, number int) ([]forge.Remark, error) {
	comments, err := listAll(func(c *api.Comment) int64 { return c.ID }, func(o api.ListOptions) ([]*api.Comment, error) {
		options := api.ListIssueCommentOptions{ListOptions: o}
		return checked(c.sdk(ctx).ListIssueComments(c.owner, c.name, int64(number), options))
	})
	var remarks []forge.Remark
	for _, comment := range comments {
		remark := newRemark(comment.ID, comment.Poster, comment.Body, comment.Created, comment.Updated)
		if err := c.readAcknowledgement(ctx, &remark); err != nil {
			return nil, err
		}
		remarks = append(remarks, remark)
	}
	return remarks, err
}

// AddComment implements [forge.Comments].
func (c *Client) AddComment(ctx context.Context, number int, body string) error {
	return errorOf(c.sdk(ctx).CreateIssueComment(c.owner, c.name, int64(number), api.CreateIssueCommentOption{Body: body}))
}

// Edit implements [forge.Comments]. Remarks in threads are numbered with the others.
func (c *Client) Edit(ctx context.Context, _ int, remark forge.Ref, body string) error {
	return errorOf(c.sdk(ctx).EditIssueComment(c.owner, c.name, remark.ID, api.EditIssueCommentOption{Body: body}))
}

// Delete implements [forge.Comments].
func (c *Client) Delete(ctx context.Context, _ int, remark forge.Ref) error {
	return ignoreNotFound(classify(c.sdk(ctx).DeleteIssueComment(c.owner, c.name, remark.ID)))
}

// React implements [forge.Comments].
func (c *Client) React(ctx context.Context, _ int, remark forge.Ref, reaction forge.Reaction) error {
	return errorOf(c.sdk(ctx).PostIssueCommentReaction(c.owner, c.name, remark.ID, emoji[reaction]))
}

// Lock implements [forge.Comments]. The server answers 201 only if it added the reaction.
func (c *Client) Lock(ctx context.Context, number int) (unlock func(), err error) {
	return forge.ReactionLock{
		Add: func() (added bool, age time.Duration, err error) {
			reaction, response, err := c.sdk(ctx).PostIssueReaction(c.owner, c.name, int64(number), emoji[forge.Seen])
			if err != nil {
				return false, 0, classify(response, err)
			}
			now, err := http.ParseTime(response.Header.Get("Date"))
			if err != nil {
				now = time.Now()
			}
			return response.StatusCode == http.StatusCreated, now.Sub(reaction.Created), nil
		},
		Remove: func() error {
			return ignoreNotFound(classify(c.sdk(ctx).DeleteIssueReaction(c.owner, c.name, int64(number), emoji[forge.Seen])))
		},
	}.Take(ctx)
}
