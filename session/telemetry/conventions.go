package telemetry

import (
	"cmp"
	"slices"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
)

// Every span name and attribute is in this file. They follow the GenAI and MCP conventions at commit 953276ff4 of
// open-telemetry/semantic-conventions. Those have no word for an authorization or a cost, so these are under "parallax.".
const (
	operationKey    = "gen_ai.operation.name"
	conversationKey = "gen_ai.conversation.id"
	agentKey        = "gen_ai.agent.name"
	errorKey        = "error.type"
	roleKey         = "parallax.role"
	tierKey         = "parallax.tier"
	stoppedKey      = "parallax.stopped"
)

type spanSpec struct {
	name       string
	kind       trace.SpanKind
	attributes []attribute.KeyValue
}

// present leaves out the attributes that are empty strings.
func present(attributes ...attribute.KeyValue) []attribute.KeyValue {
	return slices.DeleteFunc(attributes, func(a attribute.KeyValue) bool {
		return a.Value.Type() == attribute.STRING && a.Value.AsString() == ""
	})
}

func workflowSpan(e event.Event, from sessionInfo) spanSpec {
	return spanSpec{"invoke_workflow " + from.workspace, trace.SpanKindInternal, present(
		attribute.String(operationKey, "invoke_workflow"),
		attribute.String("gen_ai.workflow.name", from.workspace),
		attribute.String(conversationKey, e.Session),
		attribute.String("parallax.feature", from.feature),
		attribute.Int("parallax.lane", e.Lane),
		attribute.Int("parallax.turn", e.Turn),
	)}
}

func agentSpan(e event.Event, brief *event.Briefed) spanSpec {
	return spanSpec{"invoke_agent " + brief.Agent, trace.SpanKindInternal, present(
		attribute.String(operationKey, "invoke_agent"),
		attribute.String(agentKey, brief.Agent),
		attribute.String(conversationKey, e.Session),
		attribute.String(roleKey, brief.Role),
	)}
}

func modelAttributes(info model.Info) []attribute.KeyValue {
	provider := map[string]string{"bedrock": "aws.bedrock", "azure": "azure.ai.openai"}[info.Provider]
	return present(attribute.String("gen_ai.provider.name", cmp.Or(provider, info.Provider)), attribute.String("gen_ai.request.model", info.Name))
}

func chatSpan(e event.Event, call *event.ModelCall) spanSpec {
	attributes := append(modelAttributes(call.Model), attribute.String(operationKey, "chat"), attribute.String(conversationKey, e.Session))
	attributes = append(attributes, attribute.Bool("gen_ai.request.stream", true))
	if call.Stop != "" {
		attributes = append(attributes, attribute.StringSlice("gen_ai.response.finish_reasons", []string{call.Stop}))
	}
	if u := call.Usage; u.Total() > 0 {
		attributes = append(attributes,
			attribute.Int("gen_ai.usage.input_tokens", u.Total()-u.Output), // The convention includes cached tokens.
			attribute.Int("gen_ai.usage.output_tokens", u.Output),
			attribute.Int("gen_ai.usage.cache_read.input_tokens", u.CacheRead),
			attribute.Int("gen_ai.usage.cache_creation.input_tokens", u.CacheWrite))
	}
	if call.Cost != nil {
		attributes = append(attributes, attribute.Float64("parallax.cost_usd", *call.Cost))
	}
	return spanSpec{"chat " + call.Model.Name, trace.SpanKindClient, attributes}
}

func callSpan(toolCall *event.ToolCall) spanSpec {
	var method, target string
	attributes := present(
		attribute.String(agentKey, toolCall.Agent),
		attribute.String(roleKey, toolCall.Role),
		attribute.String("parallax.user", toolCall.User),
		attribute.String(tierKey, string(toolCall.Tier)),
		attribute.String("parallax.server", toolCall.Server),
		attribute.String("parallax.call.id", toolCall.ID),
	)
	switch toolCall.Kind {
	case call.Resource:
		method = "resources/read" // The URI may be private, like an argument, so it is left out.
	case call.Prompt:
		method, target = "prompts/get", " "+toolCall.Tool
		attributes = append(attributes, attribute.String("gen_ai.prompt.name", toolCall.Tool))
	default:
		method, target = "tools/call", " "+toolCall.Tool
		attributes = append(attributes, attribute.String(operationKey, "execute_tool"), attribute.String("gen_ai.tool.name", toolCall.Tool))
	}
	return spanSpec{method + target, trace.SpanKindClient, append(attributes, attribute.String("mcp.method.name", method))}
}

func resultAttributes(result *event.ToolResult, connection event.Hello) []attribute.KeyValue {
	return present(
		attribute.String("mcp.protocol.version", connection.Protocol),
		attribute.String("network.transport", map[string]string{"stdio": "pipe", "http": "tcp"}[connection.Transport]),
		attribute.String("parallax.outcome", string(result.Outcome)),
		attribute.String(tierKey, string(result.Tier)),
		attribute.String("parallax.denied_by", string(result.DeniedBy)),
		attribute.String("parallax.cause", string(result.Cause)),
		attribute.String("parallax.rule", result.Rule),
		attribute.String("parallax.policy", result.Policy),
		attribute.String("parallax.effect", string(result.Effect)),
		attribute.Bool("parallax.breach", result.Breach),
	)
}

func lateChangeSpan(late *event.LateChange) spanSpec {
	revised := late.Revise(&event.ToolResult{})
	return spanSpec{late.Type(), trace.SpanKindInternal, []attribute.KeyValue{
		attribute.String("parallax.call.id", late.Call),
		attribute.String("parallax.effect", string(revised.Effect)),
		attribute.Bool("parallax.breach", revised.Breach),
	}}
}

// errorType is empty for a call that ran within its role, or that awaits a person.
func errorType(result *event.ToolResult) string {
	switch {
	case result.Breach:
		return "breach"
	case result.Outcome == call.Failed:
		return "tool_error"
	case result.Outcome == call.Denied, result.Outcome == call.Unknown:
		return string(result.Outcome)
	}
	return ""
}
