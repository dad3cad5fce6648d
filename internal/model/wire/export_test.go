package wire

import (
	"context"
	"net/url"
	"strings"

	"github.com/lensgate/lensgate/pipeline"
)

// Decode returns what a client makes of a body that came with "200 OK".
func Decode(api API, body string, answerTokens int) (pipeline.Response, error) {
	answer := &Answer{limit: answerTokens, onText: func() {}}
	err := decode(strings.NewReader(body), api, answer)
	if err == nil {
		return answer.response(), nil
	}
	client := NewClient(api, Server{Base: &url.URL{Host: "server"}, Key: "the-secret-key"}, "m")
	x := &Exchange{client: client, sent: true, status: 200}
	return client.fail(answer.usageOnly(), x.fault(context.Background(), err, answer))
}
