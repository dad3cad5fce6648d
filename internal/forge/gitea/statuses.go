package gitea

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	api "code.gitea.io/sdk/gitea"

	"github.com/lensgate/lensgate/internal/forge"
)

// SetStatus implements [forge.Statuses].
func (c *Client) SetStatus(ctx context.Context, commit string, status forge.Status) error {
	if len(status.Text) > maxStatusText {
		status.Text = strings.ToValidUTF8(status.Text[:maxStatusText-len("…")], "") + "…"
	}
	_, err := c.addStatus(ctx, commit, status)
	return err
}

// addStatus tries again after a fault, since a status that is there twice does no harm.
func (c *Client) addStatus(ctx context.Context, commit string, status forge.Status) (*api.Status, error) {
	const attempts = 3
	option := api.CreateStatusOption{
		Context: status.Name, State: api.StatusState(status.State), Description: status.Text, TargetURL: status.URL,
	}
	for attempt := 1; ; attempt++ {
		added, err := checked(c.sdk(ctx).CreateStatus(c.owner, c.name, commit, option))
		if err == nil || forge.IsRefusal(err) || attempt == attempts {
			return added, err
		}
		if forge.Sleep(ctx, 200*time.Millisecond<<attempt) != nil {
			return added, err
		}
	}
}

// ownStatuses returns those of every name, oldest first.
func (c *Client) ownStatuses(ctx context.Context, commit string) ([]*api.Status, error) {
	self, err := c.self(ctx)
	if err != nil {
		return nil, err
	}
	statuses, err := listAll(func(s *api.Status) int64 { return s.ID }, func(o api.ListOptions) (page []*api.Status, err error) {
		// The default order, by time, is not stable across pages.
		path := fmt.Sprintf("/commits/%s/statuses?sort=highestindex&page=%d&limit=%d", commit, o.Page, o.PageSize)
		err = c.get(ctx, path, &page)
		return page, err
	})
	statuses = slices.DeleteFunc(statuses, func(s *api.Status) bool {
		if s.Creator == nil {
			return !isBot(self) // the server names nobody for a job's own token
		}
		return s.Creator.ID != self.ID
	})
	slices.SortFunc(statuses, func(a, b *api.Status) int { return cmp.Compare(a.ID, b.ID) })
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range statuses {
		c.kept[fmt.Sprint(commit, " ", s.ID)] = s.Description
	}
	return statuses, err
}

// OwnStatuses implements [forge.Recorder].
func (c *Client) OwnStatuses(ctx context.Context, commit, name string) ([]forge.PostedStatus, error) {
	statuses, err := c.ownStatuses(ctx, commit)
	var posted []forge.PostedStatus
	for _, s := range statuses {
		if s.Context == name {
			posted = append(posted, forge.PostedStatus{Text: s.Description, At: s.Created.UTC()})
		}
	}
	return posted, err
}

// Keep implements [forge.Recorder]. The text is a status's own, which the next one of that name
// hides from every page, and which nobody can edit or delete.
func (c *Client) Keep(ctx context.Context, commit, name, text string) (address string, err error) {
	added, err := c.addStatus(ctx, commit, forge.Status{Name: name, State: forge.Passed, Text: text})
	if err != nil {
		return "", err
	}
	return fmt.Sprint(added.ID), nil
}

// Kept implements [forge.Recorder].
func (c *Client) Kept(ctx context.Context, commit, address string) (string, error) {
	lookUp := func() (string, bool) {
		c.mu.Lock()
		defer c.mu.Unlock()
		text, known := c.kept[commit+" "+address]
		return text, known
	}
	if text, ok := lookUp(); ok {
		return text, nil
	}
	if _, err := c.ownStatuses(ctx, commit); err != nil {
		return "", err
	}
	if text, ok := lookUp(); ok {
		return text, nil
	}
	return "", forge.ErrGone
}
