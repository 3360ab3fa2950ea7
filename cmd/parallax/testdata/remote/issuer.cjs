// oidc-provider on a loopback port, with two machine clients and open registration. Whoever is sent
// to sign in is "user-7", and consents. It prints its address, and runs until its input closes.
const { createServer } = require("node:http");
const { createRequire } = require("node:module");
const { generateKeyPairSync } = require("node:crypto");
const { default: Provider } = createRequire(process.argv[2] + "/")("oidc-provider");

console.info = console.error; // its notices must not come before the address

const machine = (id, scope) => ({
  client_id: id,
  client_secret: `${id}-secret-for-tests`,
  grant_types: ["client_credentials"],
  response_types: [],
  redirect_uris: [],
  scope,
});

const server = createServer().listen(0, "127.0.0.1", () => {
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const provider = new Provider(issuer, {
    jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
    scopes: ["openid", "offline_access", "read", "write"],
    clients: [machine("app-reader", "read"), machine("app-writer", "read write")],
    features: {
      clientCredentials: { enabled: true },
      registration: { enabled: true },
      devInteractions: { enabled: false },
      resourceIndicators: {
        getResourceServerInfo: (_, audience) => ({ audience, scope: "read write", accessTokenFormat: "jwt" }),
      },
    },
    // A client renews a token that has ten seconds left, so each use of a login refreshes it.
    ttl: { AccessToken: 10 },
    issueRefreshToken: (_, client) => client.grantTypeAllowed("refresh_token"),
  });
  const handle = provider.callback();
  server.on("request", async (req, res) => {
    if (!req.url.startsWith("/interaction/")) return handle(req, res);
    const { params } = await provider.interactionDetails(req, res);
    const grant = new provider.Grant({ accountId: "user-7", clientId: params.client_id });
    grant.addOIDCScope(params.scope);
    grant.addResourceScope(params.resource, params.scope);
    await provider.interactionFinished(req, res, { login: { accountId: "user-7" }, consent: { grantId: await grant.save() } });
  });
  console.log(JSON.stringify({ issuer }));
});
process.stdin.on("end", () => process.exit()).resume();
