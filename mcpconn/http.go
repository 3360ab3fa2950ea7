package mcpconn

import (
	"context"
	"encoding/json"
	"errors"
)

func (c *conn) dial(context.Context, string) error {
	return errors.New("this build reaches only stdio servers")
}

func httpOutcome(json.RawMessage, *Result) bool { return false }
