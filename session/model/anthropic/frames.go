package anthropic

import (
	"encoding/json"
	"errors"
	"io"
	"iter"

	"github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream"

	"github.com/parallax/parallax/session/model/adapter"
)

// frames yields the events of the Messages API out of AWS's binary stream, and then the error that ended it, if one did.
func frames(stream io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		decoder := eventstream.NewDecoder()
		for {
			frame, err := decoder.Decode(stream, nil)
			if errors.Is(err, io.EOF) {
				return
			}
			var event []byte
			if err == nil {
				event, err = unwrap(frame)
			}
			if len(event) == 0 && err == nil {
				continue
			}
			if !yield(event, err) || err != nil {
				return
			}
		}
	}
}

// unwrap returns the event that a frame holds, if it holds one, or the error that it reports.
func unwrap(frame eventstream.Message) ([]byte, error) {
	header := func(name string) string {
		if value := frame.Headers.Get(name); value != nil {
			return value.String()
		}
		return ""
	}
	switch {
	case header(":message-type") == "exception":
		refusal := adapter.Refused(frame.Payload)
		refusal.Code = header(":exception-type")
		return nil, refusal
	case header(":message-type") == "error":
		return nil, &adapter.Refusal{Code: header(":error-code"), Message: header(":error-message")}
	case header(":event-type") != "chunk":
		return nil, nil
	}
	var chunk struct {
		Bytes []byte `json:"bytes"`
	}
	err := json.Unmarshal(frame.Payload, &chunk)
	return chunk.Bytes, err
}
