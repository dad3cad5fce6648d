package gitlab

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"

	"github.com/lensgate/lensgate/internal/forge"
)

// historyQuery asks what the REST API leaves out. There, a note's updated_at also moves when it
// gets a reaction or its thread is resolved, so a command that was carried out would look edited.
const historyQuery = `query($project: ID!, $number: String!, $after: String) {
  project(fullPath: $project) { mergeRequest(iid: $number) { notes(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { id author { bot } lastEditedBy { id } awardEmoji { nodes { name user { username } } } }
  } } }
}`

type noteHistory struct {
	ID           string // such as gid://gitlab/DiffNote/12
	Author       struct{ Bot bool }
	LastEditedBy *struct{}
	AwardEmoji   struct{ Nodes []award }
}

type award struct {
	Name string
	User struct{ Username string }
}

type historyAnswer struct {
	Errors []struct{ Message string }
	Data   struct {
		Project struct {
			MergeRequest struct {
				Notes struct {
					Nodes    []noteHistory
					PageInfo struct {
						HasNextPage bool
						EndCursor   string
					}
				}
			}
		}
	}
}

// addHistory says, of those remarks that give commands, whether each was edited or acknowledged.
// Only our own reaction acknowledges, or a colleague's thumbs-up would keep a retry from taking a command up.
func (c *Client) addHistory(ctx context.Context, number int, groups ...[]forge.Remark) error {
	commands := map[string]*forge.Remark{}
	for _, remarks := range groups {
		for i, remark := range remarks {
			if len(remark.Comment(0).Commands) > 0 {
				commands[strconv.FormatInt(remark.ID, 10)] = &remarks[i]
			}
		}
	}
	if len(commands) == 0 || c.token.OfJob {
		return nil
	}
	histories, err := c.histories(ctx, number)
	if err != nil {
		return fmt.Errorf("ask which comments were edited: %w", err)
	}
	self, err := c.self(ctx)
	if err != nil {
		return err
	}
	answers := []string{emoji[forge.Done], emoji[forge.Mistaken], emoji[forge.Denied]}
	for _, history := range histories {
		remark := commands[path.Base(history.ID)]
		if remark == nil {
			continue
		}
		remark.Edited = history.LastEditedBy != nil
		remark.Bot = remark.Bot || history.Author.Bot
		remark.Acknowledged = slices.ContainsFunc(history.AwardEmoji.Nodes, func(reaction award) bool {
			return reaction.User.Username == self.Username && slices.Contains(answers, reaction.Name)
		})
	}
	return nil
}

func (c *Client) histories(ctx context.Context, number int) (all []noteHistory, err error) {
	variables := map[string]any{"project": c.project, "number": strconv.Itoa(number)}
	for {
		body := map[string]any{"query": historyQuery, "variables": variables}
		got, _, err := call[historyAnswer](ctx, c, request{method: http.MethodPost, path: "graphql", body: body})
		if err != nil {
			return nil, err
		}
		if len(got.Errors) > 0 {
			return nil, fmt.Errorf("GitLab's GraphQL API says: %.300s", got.Errors[0].Message)
		}
		notes := got.Data.Project.MergeRequest.Notes
		all = append(all, notes.Nodes...)
		if !notes.PageInfo.HasNextPage || notes.PageInfo.EndCursor == variables["after"] {
			return all, nil
		}
		variables["after"] = notes.PageInfo.EndCursor
	}
}
