package github

import (
	"context"
	"net/http"
	"time"

	api "github.com/google/go-github/v60/github"

	"github.com/lensgate/lensgate/internal/forge"
)

// posted is what the two kinds of comment have in common.
type posted interface {
	GetID() int64
	GetUser() *api.User
	GetBody() string
	GetCreatedAt() api.Timestamp
	GetUpdatedAt() api.Timestamp
	GetReactions() *api.Reactions
}

func newRemark(c posted) forge.Remark {
	reactions := c.GetReactions()
	return forge.Remark{
		ID: c.GetID(), Author: c.GetUser().GetLogin(), Body: c.GetBody(), At: c.GetCreatedAt().UTC(),
		Bot: c.GetUser().GetType() == "Bot", Edited: c.GetUpdatedAt().After(c.GetCreatedAt().Time),
		Acknowledged: reactions.GetPlusOne()+reactions.GetConfused()+reactions.GetMinusOne() > 0,
	}
}

// Comments implements [forge.Comments].
func (c *Client) Comments(ctx context.Context, number int) ([]forge.Remark, error) {
	comments, err := listAll(func(o api.ListOptions) ([]*api.IssueComment, *api.Response, error) {
		return c.api.Issues.ListComments(ctx, c.owner, c.name, number, &api.IssueListCommentsOptions{ListOptions: o})
	})
	var remarks []forge.Remark
	for _, comment := range comments {
		remarks = append(remarks, newRemark(comment))
	}
	return remarks, err
}

// AddComment implements [forge.Comments].
func (c *Client) AddComment(ctx context.Context, number int, body string) error {
	_, _, err := c.api.Issues.CreateComment(onlyOnce(ctx), c.owner, c.name, number, &api.IssueComment{Body: &body})
	return classify(err)
}

// Edit implements [forge.Comments].
func (c *Client) Edit(ctx context.Context, _ int, remark forge.Ref, body string) (err error) {
	if remark.InThread {
		_, _, err = c.api.PullRequests.EditComment(ctx, c.owner, c.name, remark.ID, &api.PullRequestComment{Body: &body})
	} else {
		_, _, err = c.api.Issues.EditComment(ctx, c.owner, c.name, remark.ID, &api.IssueComment{Body: &body})
	}
	return classify(err)
}

// Delete implements [forge.Comments].
func (c *Client) Delete(ctx context.Context, _ int, remark forge.Ref) (err error) {
	if remark.InThread {
		_, err = c.api.PullRequests.DeleteComment(ctx, c.owner, c.name, remark.ID)
	} else {
		_, err = c.api.Issues.DeleteComment(ctx, c.owner, c.name, remark.ID)
	}
	return ignoreNotFound(err)
}

// ignoreNotFound is for a deletion, which has succeeded if there was nothing left to delete.
func ignoreNotFound(err error) error {
	if statusOf(err) == http.StatusNotFound {
		return nil
	}
	return classify(err)
}

var emojis = map[forge.Reaction]string{forge.Seen: "eyes", forge.Done: "+1", forge.Mistaken: "confused", forge.Denied: "-1"}

// React implements [forge.Comments].
func (c *Client) React(ctx context.Context, _ int, remark forge.Ref, reaction forge.Reaction) (err error) {
	emoji := emojis[reaction]
	if remark.InThread {
		_, _, err = c.api.Reactions.CreatePullRequestCommentReaction(ctx, c.owner, c.name, remark.ID, emoji)
	} else {
		_, _, err = c.api.Reactions.CreateIssueCommentReaction(ctx, c.owner, c.name, remark.ID, emoji)
	}
	return classify(err)
}

// Lock implements [forge.Comments]. GitHub adds a reaction only if it is absent, and says which it did.
func (c *Client) Lock(ctx context.Context, number int) (unlock func(), err error) {
	var lock lockReaction
	return forge.ReactionLock{
		Add: func() (added bool, age time.Duration, err error) {
			lock, err = c.addLock(ctx, number)
			return lock.isNew, lock.age, err
		},
		Remove: func() error {
			_, err := c.api.Reactions.DeleteIssueReaction(ctx, c.owner, c.name, number, lock.ID)
			return ignoreNotFound(err)
		},
	}.Take(ctx)
}

// A lockReaction is GitHub's answer to adding the lock.
type lockReaction struct {
	ID      int64     `json:"id"`
	Created time.Time `json:"created_at"`

	isNew bool
	age   time.Duration // by GitHub's clock
}

func (c *Client) addLock(ctx context.Context, number int) (lock lockReaction, err error) {
	response, err := c.post(onlyOnce(ctx), c.path("issues/%d/reactions", number), map[string]string{"content": "eyes"}, &lock)
	if err != nil {
		return lock, err
	}
	now, err := http.ParseTime(response.Header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	lock.isNew = response.StatusCode == http.StatusCreated
	lock.age = now.Sub(lock.Created)
	return lock, nil
}
