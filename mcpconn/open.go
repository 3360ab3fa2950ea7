package mcpconn

import (
	"context"
	"io"
	"maps"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/gate"
	"github.com/parallax/parallax/mcpconn/sys/proc"
)

// Gate returns cfg with what a gate must know of this server: who checks its tiers, and how it resolves a path.
func (e Endpoint) Gate(cfg gate.Config) gate.Config {
	cfg.Delegate, cfg.Dir, cfg.Roots = e.Enforcer == ByServer, e.Dir, gate.Roots(e.Dir, e.Args)
	cfg.Denials = e.denials()
	return cfg
}

// denials gives no pattern for a server behind its own gate, whose refusals all carry a verdict.
func (e Endpoint) denials() []call.Denial {
	if e.Enforcer == ByOwnGate {
		return []call.Denial{}
	}
	return e.Denials
}

// Open returns a stream of frames to the server, and what may be shown of its token, if it has one.
// The stream to a stdio server is a [proc.Process]. No gate is put in front, but `parallax serve` is handed cfg for its own.
func (e Endpoint) Open(ctx context.Context, home string, cfg gate.Config) (io.ReadWriteCloser, *Token, error) {
	if e.URL != "" {
		return e.dial(ctx, home, cfg)
	}
	env := map[string]string{}
	maps.Copy(env, e.Env)
	if e.Enforcer == ByOwnGate {
		name, value, err := cfg.Handoff()
		if err != nil {
			return nil, nil, err
		}
		env[name] = value
		env["GOGC"] = "400" // A fifth of its start would otherwise go to collecting a heap that is still tiny.
	}
	process, err := proc.Start(proc.Command{Path: e.Command, Args: e.Args, Env: env, Dir: e.Dir})
	if err != nil {
		return nil, nil, err
	}
	return process, nil, nil
}
