package adapter

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/internal/price"
)

// Decoder feeds a successful response to out. Like an [Exchange], it sets out.Stop only if the reply was over.
type Decoder func(res *http.Response, out *Stream) error

// IsEventStream tells a streamed response from a whole one.
func IsEventStream(res *http.Response) bool {
	return strings.HasPrefix(res.Header.Get("Content-Type"), "text/event-stream")
}

// Read reads the response to a call that another program made. With an error, the reply holds whatever had come.
func Read(res *http.Response, decode Decoder, entry price.Entry) (model.Reply, error) {
	if res.StatusCode != http.StatusOK {
		body, _ := io.ReadAll(io.LimitReader(res.Body, maxErrorBytes)) // The status says enough by itself.
		return model.Reply{}, fmt.Errorf("HTTP %d: %s", res.StatusCode, ParseRefusal(body).message)
	}
	out := &Stream{response: res}
	err := decode(res, out)
	if err == nil && out.Stop == "" {
		err = errors.New("the reply was cut short")
	}
	message := model.Message{From: model.Assistant, Text: out.text.String(), Thinking: out.thinking.String()}
	for _, call := range out.Calls {
		call.Arguments = validJSON(call.Arguments)
		message.Calls = append(message.Calls, call)
	}
	return model.Reply{Message: message, Usage: out.counted(), Cost: entry.Cost(out.counted()), Stop: out.Stop}, err
}
