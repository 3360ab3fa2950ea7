package mcpconn

import (
	"context"
	"slices"

	"github.com/parallax/parallax/mcpconn/gate"
)

// Drift reads an endpoint's witnesses on a copy of the state, and says of each how it has changed since it was last read,
// where no call explains that. It starts no server, and so leaves out a witness that is a tool.
func (p *Pool) Drift(ctx context.Context, endpoint Endpoint, state string) ([]State, error) {
	watches := p.watches(&route{endpoint: endpoint, gate: gate.Config{State: state}})
	watches = slices.DeleteFunc(watches, (*watch).needsServer)
	unlock, err := p.lock(ctx, watches)
	if err != nil {
		return nil, err
	}
	defer unlock()
	changes, _ := p.readAhead(ctx, watches)
	return changes, nil
}
