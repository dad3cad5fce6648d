package github

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	api "github.com/google/go-github/v60/github"

	"github.com/lensgate/lensgate/internal/forge"
)

// path returns an address under the repository.
func (c *Client) path(format string, args ...any) string {
	return "repos/" + c.owner + "/" + c.name + "/" + fmt.Sprintf(format, args...)
}

// post makes a request that go-github has no method for.
func (c *Client) post(ctx context.Context, address string, body, answer any) (*api.Response, error) {
	request, err := c.api.NewRequest(http.MethodPost, address, body)
	if err != nil {
		return nil, err
	}
	response, err := c.api.Do(ctx, request, answer)
	return response, classify(err)
}

func (c *Client) graphQL(ctx context.Context, query string, variables map[string]any, data any) error {
	// An Enterprise Server has it at /api/graphql, beside /api/v3.
	address := strings.TrimSuffix(c.api.BaseURL.String(), "v3/") + "graphql"
	var answer struct {
		Data   json.RawMessage
		Errors []struct{ Type, Message string }
	}
	if _, err := c.post(ctx, address, map[string]any{"query": query, "variables": variables}, &answer); err != nil {
		return err
	}
	switch {
	case len(answer.Errors) == 0:
		return json.Unmarshal(answer.Data, data)
	case answer.Errors[0].Type == "FORBIDDEN" || answer.Errors[0].Type == "INSUFFICIENT_SCOPES":
		return refusal{errors.New(answer.Errors[0].Message), forge.ErrForbidden}
	}
	return errors.New(answer.Errors[0].Message)
}

// Resolve implements [forge.Threads]. It needs contents: write.
func (c *Client) Resolve(ctx context.Context, number int, thread int64, resolved bool) error {
	node, err := c.findThread(ctx, number, thread)
	if err != nil || node.IsResolved == resolved {
		return err
	}
	mutation := "unresolveReviewThread"
	if resolved {
		mutation = "resolveReviewThread"
	}
	query := `mutation($threadId: ID!) { ` + mutation + `(input: {threadId: $threadId}) { thread { id } } }`
	return c.graphQL(ctx, query, map[string]any{"threadId": node.ID}, &struct{}{})
}

// A threadNode is a thread as GraphQL knows it.
type threadNode struct {
	ID         string
	IsResolved bool
	Comments   struct {
		Nodes []struct{ DatabaseID, FullDatabaseID json.Number }
	}
}

// The ids of newer comments do not fit databaseId, and only fullDatabaseId is sure to have them.
const threadsQuery = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { id isResolved comments(first: 1) { nodes { databaseId fullDatabaseId } } }
  } } }
}`

// firstComment returns the id by which the rest of the API knows the thread.
func (n threadNode) firstComment() int64 {
	if len(n.Comments.Nodes) == 0 {
		return 0
	}
	first := n.Comments.Nodes[0]
	id, _ := cmp.Or(first.FullDatabaseID, first.DatabaseID).Int64()
	return id
}

// ResolvedThreads implements [forge.ResolvedLister].
func (c *Client) ResolvedThreads(ctx context.Context, number int) (resolved []int64, err error) {
	err = c.eachThread(ctx, number, func(node threadNode) bool {
		if node.IsResolved {
			resolved = append(resolved, node.firstComment())
		}
		return true
	})
	return resolved, err
}

func (c *Client) findThread(ctx context.Context, number int, thread int64) (last threadNode, err error) {
	err = c.eachThread(ctx, number, func(node threadNode) bool {
		last = node
		return node.firstComment() != thread
	})
	if err == nil && last.firstComment() != thread {
		err = fmt.Errorf("pull request %d has no thread %d", number, thread)
	}
	return last, err
}

// eachThread visits the threads until visit returns false.
func (c *Client) eachThread(ctx context.Context, number int, visit func(threadNode) bool) error {
	variables := map[string]any{"owner": c.owner, "name": c.name, "number": number}
	for {
		var data struct {
			Repository struct {
				PullRequest struct {
					ReviewThreads struct {
						Nodes    []threadNode
						PageInfo struct {
							HasNextPage bool
							EndCursor   string
						}
					}
				}
			}
		}
		if err := c.graphQL(ctx, threadsQuery, variables, &data); err != nil {
			return err
		}
		page := data.Repository.PullRequest.ReviewThreads
		for _, node := range page.Nodes {
			if !visit(node) {
				return nil
			}
		}
		if !page.PageInfo.HasNextPage || variables["after"] == page.PageInfo.EndCursor {
			return nil
		}
		variables["after"] = page.PageInfo.EndCursor
	}
}
