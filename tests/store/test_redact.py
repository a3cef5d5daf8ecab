import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from checkpoint.store.redact import MASK, redact

# Tokens are put together here so that no scanner takes this file for a leak.
RANDOM = "q8Zr2LxV0pWm" + "7Yt3kD5nB9sH" + "f4Ju6Ce1AgTz"
HEX = "9f86d081884c7d65" + "9a2feaa0c55ad015"
UUID = "123e4567-e89b-12d3-a456-426614174000"
BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("Rotated {}.", "ghp" + "_" + RANDOM),
        ("`{}`", "github" + "_pat_" + RANDOM + "_" + RANDOM),
        ("{}", "glpat" + "-" + RANDOM[:20]),
        ("id {},", "AKIA" + "QWERTY2345ZXCVBN"),
        ("({})", "sk" + "-ant-api03-" + RANDOM),
        ("{}", "sk" + "_live_" + RANDOM[:24]),
        ("{}", "xox" + "b-1234567890-" + RANDOM),
        ("{}.", "eyJ" + f"{RANDOM}.eyJ{RANDOM}.{RANDOM}"),
        ("an unknown issuer's {}", "acme_live_" + RANDOM),
        ("https://hooks.slack.com/services/{}", "T000/B000/" + RANDOM),
        ("postgres://app:{}@db.internal/main", "hunter2"),
        ("redis://:{}@cache:6379", "p@ss:word"),
        ("https://{}@example.com/a.git", HEX),
        ("Authorization: Bearer {}", RANDOM),
        ("authorization: basic {}", "dXNlcjpw" + "YXNzd29yZA=="),
        ("curl -u admin:{} https://example.com", "swordfish"),
        ("mysql -u root -p{} shop", "swordfish"),
        ("DB_PASSWORD={}", "swordfish"),
        ('"password": "{}"', "correct horse battery"),
        ("The password is {}.", "Tr0ub4dor&3"),
        ("api_key: {}", UUID),
        ("AWS_SECRET_ACCESS_KEY = '{}'", RANDOM[:20] + "/" + RANDOM[:19]),
        ("The API key is {}.", HEX),
        ("Use the key {} there", RANDOM.lower()),
        ("The staging token was {} until today", RANDOM),
        (f"{BEGIN}\n{{}}\n{END}\nand more", f"{RANDOM}\n{RANDOM}\nAb=="),
        (f"{BEGIN}\nProc-Type: 4,ENCRYPTED\n\n{{}}\n\ncut short", RANDOM),
    ],
)
def test_a_credential_is_masked_and_nothing_else(template, secret):
    assert redact(template.format(secret)) == template.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        f"Fix the token refresh that {HEX}01234567 broke",
        f"The idempotency key is {UUID}.",
        "The token comes from AbstractSingletonProxyFactoryBeanDefinitionParser2",
        "test_password_reset_token_expires_after_24_hours",
        "secret: src/main/java/com/example/oauth2/TokenStore.java::refresh",
        "Password: required. The password is hashed, and a bearer token expires.",
        "password = request.form['password']; token = self.next_token; password=None",
        "PASSWORD=$DB_PASSWORD token=${{ secrets.TOKEN }} api_key=<your key>",
        "https://user:password@example.com ssh://git@example.com:22/a http://localhost:8080/@me",
        "sk-learn-compatible-estimator-wrapper npm_config_registry_override",
        f"integrity sha512-{RANDOM}{RANDOM}==",
        f"Refuse a file that starts with {BEGIN} and say why",
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text


PIECES = ["password", "token", "=", ": ", " ", '"', "\n", "://", "@", "a1", "ghp" + "_", RANDOM, MASK, BEGIN]


@settings(deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_masking_twice_changes_nothing(text):
    assert redact(redact(text)) == redact(text)
