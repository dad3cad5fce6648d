package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	api "github.com/google/go-github/v60/github"

	"github.com/lensgate/lensgate/internal/forge"
)

// movingEvents are the issue events that alter what a pull request would merge. A plain push has none.
var movingEvents = []string{"head_ref_force_pushed", "base_ref_changed", "automatic_base_change_succeeded"}

// MovedSince implements [forge.Timeline].
func (c *Client) MovedSince(ctx context.Context, number int, since forge.Moment) (bool, error) {
	events, err := c.listIssueEvents(ctx, number)
	if err != nil {
		return false, err
	}
	for _, event := range events {
		if slices.Contains(movingEvents, event.GetEvent()) && event.GetCreatedAt().After(since.At) {
			return true, nil
		}
	}
	pull, _, err := c.api.PullRequests.Get(ctx, c.owner, c.name, number)
	if err != nil {
		return false, err
	}
	// The token may be unable to read a private fork's activity, so that is asked for only if there was a push.
	if !pull.GetHead().GetRepo().GetPushedAt().After(since.At) {
		return false, nil
	}
	newest, _, err := c.listActivity(ctx, pull, "")
	return slices.ContainsFunc(newest, func(a activity) bool { return a.Timestamp.After(since.At) }), err
}

// listIssueEvents lists what has happened to a pull request, oldest first.
func (c *Client) listIssueEvents(ctx context.Context, number int) ([]*api.IssueEvent, error) {
	return listAll(func(o api.ListOptions) ([]*api.IssueEvent, *api.Response, error) {
		return c.api.Issues.ListIssueEvents(ctx, c.owner, c.name, number, &o)
	})
}

// An activity is a push to a branch, or its creation or deletion.
type activity struct {
	Type      string `json:"activity_type"`
	Timestamp api.Timestamp
	Actor     struct{ Login string }
}

// listActivity returns one page of the activity of a pull request's branch, newest first, and the cursor
// of the next page. The cursor of the first page is "".
func (c *Client) listActivity(ctx context.Context, pull *api.PullRequest, cursor string) ([]activity, string, error) {
	repository := pull.GetHead().GetRepo().GetFullName()
	if CheckName(repository) != nil {
		return nil, "", errors.New("the repository that the branch was in is gone")
	}
	query := url.Values{"ref": {"refs/heads/" + pull.GetHead().GetRef()}, "per_page": {fmt.Sprint(perPage)}}
	if cursor != "" {
		query.Set("after", cursor)
	}
	request, err := c.api.NewRequest(http.MethodGet, "repos/"+repository+"/activity?"+query.Encode(), nil)
	if err != nil {
		return nil, "", err
	}
	var page []activity
	response, err := c.api.Do(ctx, request, &page)
	if err != nil {
		return nil, "", err
	}
	return page, response.After, nil
}
