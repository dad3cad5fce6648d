package gitea

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	api "code.gitea.io/sdk/gitea"

	"github.com/lensgate/lensgate/internal/forge"
)

// A timelineEntry is read by hand, since the SDK cannot read one about a label.
type timelineEntry struct {
	ID         int64 // from the same sequence as those of comments, in threads too
	Type, Body string
	User       *api.User
	Label      struct{ Name string }
	Created    time.Time `json:"created_at"`
}

// The types of the entries that alter what a pull request would merge.
const pushEntry, newBaseEntry = "pull_push", "change_target_branch"

// timeline returns all that happened on a pull request, oldest first. It comes as one page.
func (c *Client) timeline(ctx context.Context, number int) (entries []timelineEntry, err error) {
	err = c.get(ctx, fmt.Sprintf("/issues/%d/timeline", number), &entries)
	return entries, err
}

// MovedSince implements [forge.Timeline].
func (c *Client) MovedSince(ctx context.Context, number int, since forge.Moment) (bool, error) {
	timeline, err := c.timeline(ctx, number)
	return slices.ContainsFunc(timeline, func(entry timelineEntry) bool {
		return entry.ID > since.ID && (entry.Type == pushEntry || entry.Type == newBaseEntry)
	}), err
}

// FormerHeads implements [forge.HeadLister]. A force-push erases the earlier pushes from the timeline,
// and leaves only the head that it replaced. Older ones are then sought among the jobs and the reviews.
func (c *Client) FormerHeads(ctx context.Context, number int) ([]string, error) {
	timeline, err := c.timeline(ctx, number)
	if err != nil {
		return nil, err
	}
	heads, forced := headsOf(timeline)
	if forced {
		ofJobs, err := c.headsOfJobs(ctx, number)
		if err != nil {
			return nil, err
		}
		heads = append(heads, ofJobs...)
	}
	reviews, err := c.listReviews(ctx, number)
	if err != nil {
		return nil, err
	}
	for _, review := range slices.Backward(reviews) {
		heads = append(heads, review.CommitID)
	}
	return slices.DeleteFunc(heads, func(head string) bool { return !forge.IsCommit(head) }), nil
}

// headsOf returns the heads that a timeline names, newest first, and whether it has a force-push.
func headsOf(timeline []timelineEntry) (heads []string, forced bool) {
	for _, entry := range timeline {
		var push struct {
			Forced  bool     `json:"is_force_push"`
			Commits []string `json:"commit_ids"`
		}
		if entry.Type != pushEntry || json.Unmarshal([]byte(entry.Body), &push) != nil {
			continue
		}
		if !push.Forced {
			push.Commits = push.Commits[max(len(push.Commits)-1, 0):]
		}
		heads = append(heads, push.Commits...)
		forced = forced || push.Forced
	}
	slices.Reverse(heads)
	return heads, forced
}

// headsOfJobs lists the commits that a pull request's last jobs were for, newest first.
func (c *Client) headsOfJobs(ctx context.Context, number int) ([]string, error) {
	const mostPages, mostHeads = 20, 10 // the listing has the jobs of the whole repository
	pull, err := checked(c.sdk(ctx).GetPullRequest(c.owner, c.name, int64(number)))
	if err != nil {
		return nil, err
	}
	var heads []string
	for page := 1; page <= mostPages && len(heads) < mostHeads; page++ {
		var listed struct {
			Jobs []struct {
				Ref     string    `json:"head_branch"`
				Head    string    `json:"head_sha"`
				Created time.Time `json:"created_at"`
			} `json:"workflow_runs"`
		}
		err := c.get(ctx, fmt.Sprintf("/actions/tasks?limit=%d&page=%d", perPage, page), &listed)
		if err != nil && !forge.IsRefusal(err) { // Actions may be switched off
			return nil, err
		}
		for _, job := range listed.Jobs {
			if pull.Created != nil && job.Created.Before(*pull.Created) {
				return heads, nil
			}
			if job.Ref == fmt.Sprint("#", number) && !slices.Contains(heads, job.Head) {
				heads = append(heads, job.Head)
			}
		}
		if len(listed.Jobs) == 0 {
			break
		}
	}
	return heads, nil
}
