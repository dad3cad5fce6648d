package wire

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/sjson"
)

// SendOpenAI has go-openai check, build and send a request, and returns the reply's
// body unread. extra has the fields that the library lacks, by their paths in the JSON.
func (x *Exchange) SendOpenAI(extra map[string]any, send func(*openai.Client) error) (io.Reader, error) {
	relay := &relay{x: x, extra: extra}
	config := openai.DefaultConfig(x.Key())
	config.BaseURL = x.Address()
	config.HTTPClient = relay
	err := send(openai.NewClientWithConfig(config))
	return relay.body, err
}

// A relay is go-openai's HTTP client. It adds the extra fields to a request, keeps the reply's body for
// us to read, and gives the library an empty one.
type relay struct {
	x     *Exchange
	extra map[string]any
	body  io.Reader
}

func (r *relay) Do(request *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	for _, path := range slices.Sorted(maps.Keys(r.extra)) {
		body, err = sjson.SetBytes(body, path, r.extra[path])
		if err != nil {
			return nil, err
		}
	}
	request.ContentLength = int64(len(body))
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	request.Body = io.NopCloser(bytes.NewReader(body))

	response, err := r.x.Do(request)
	if err != nil {
		return nil, err
	}
	r.body = response.Body
	response.Body = io.NopCloser(strings.NewReader("{}"))
	return response, nil
}
