package github

import (
	"context"
	"net/http"
	"strings"
	"time"

	api "github.com/google/go-github/v60/github"
)

// A Comment is a comment on a pull request, as far as it gives commands.
type Comment struct {
	ID     int64
	Author string
	At     time.Time
	// Edited comments prove nothing: anyone with write access can edit anyone's.
	Edited   bool
	Commands []Command
}

// A Command is a line such as "/lensgate waive 1a2b3c4d it is test data".
type Command struct{ Verb, Rest string }

func newComment(c *api.IssueComment) Comment {
	return Comment{
		ID: c.GetID(), Author: c.GetUser().GetLogin(), At: c.GetCreatedAt().UTC(),
		Edited: c.GetUpdatedAt().After(c.GetCreatedAt().Time), Commands: commands(c.GetBody()),
	}
}

// commands reads the lines with which a comment opens. One further down may be a
// quotation, or advice to someone else.
func commands(body string) []Command {
	const most, longest = 50, 1000
	var found []Command
	for line := range strings.Lines(body) {
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		if !strings.EqualFold(words[0], "/lensgate") || len(found) == most {
			break
		}
		words = append(words, "")
		rest := strings.TrimSpace(strings.Join(words[2:], " "))
		found = append(found, Command{strings.ToLower(words[1]), strings.ToValidUTF8(rest[:min(len(rest), longest)], "")})
	}
	return found
}

// Commands lists the comments of a pull request that give commands, oldest first.
func (c *Client) Commands(ctx context.Context, number int) ([]Comment, error) {
	comments, err := all(func(o api.ListOptions) ([]*api.IssueComment, *api.Response, error) {
		return c.api.Issues.ListComments(ctx, c.owner, c.name, number, &api.IssueListCommentsOptions{ListOptions: o})
	})
	var found []Comment
	for _, raw := range comments {
		if comment := newComment(raw); len(comment.Commands) > 0 {
			found = append(found, comment)
		}
	}
	return found, err
}

// CanWrite asks for a user's permission. A comment's author_association is not one.
func (c *Client) CanWrite(ctx context.Context, login string) (bool, error) {
	level, _, err := c.api.Repositories.GetPermissionLevel(ctx, c.owner, c.name, login)
	if statusOf(err) == http.StatusNotFound {
		return false, nil
	}
	return level.GetPermission() == "admin" || level.GetPermission() == "write", err
}
