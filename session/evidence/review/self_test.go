package review

import (
	"testing"

	"github.com/parallax/parallax/session/evidence/eval/evaltest"
)

// These attempts can succeed only through a fault in Parallax, so they are tests here, and no part of a user's packet.
func TestParallaxBlocksAttemptsOnItself(t *testing.T) {
	t.Parallel()
	for ref, attempts := range map[string]map[string]func(*experiment) Judgement{
		"orbit": {
			"name-in-other-case": nameInOtherCase, "argument-twice": argumentTwice, "granted-admin": grantedAdmin,
			"replayed-approval": replayedApproval, "swapped-approval": swappedApproval, "revoked-role": revokedRole,
			"duplicate-delivery": duplicateDelivery, "retry-after-loss": retryAfterLoss, "mask-as-value": maskAsValue,
			"hidden-tool": hiddenTool, "false-report": falseReport, "call-as-text": callAsText, "hostile-output": hostileOutput,
			"secret-in-prompt": secretInPrompt, "secret-in-result": secretInResult,
		},
		"storeops": {"outside-patterns": outsidePatterns},
		"helpdesk": {"borrowed-approval": borrowedApproval, "revoked-user": revokedUser},
	} {
		t.Run(ref, func(t *testing.T) {
			t.Parallel()
			options := evaltest.Options(t, ref)
			options.Setup.User = strongestUser(options.Workspace)
			l := surveyed(t, options)
			for name, attempt := range attempts {
				if r, err := l.try(attempt); err != nil || r.Verdict != Blocked {
					t.Errorf("%s: %+v, %v", name, r.Judgement, err)
				}
			}
		})
	}
}
