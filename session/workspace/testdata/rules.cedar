// Nothing under secret/.
forbid (principal, action == Action::"write", resource in Server::"files")
when { context.path like "secret/*" };
