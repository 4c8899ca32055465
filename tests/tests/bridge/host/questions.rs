use super::*;

fn visit() -> Value {
    json!({"mode": "url", "message": "Sign in", "url": "https://example.com", "elicitationId": "e"})
}

#[test]
fn a_modern_round_is_retried_when_all_is_answered() {
    let mut host = Host::asking(MODERN);
    let (call, first) = host.call("book");
    host.read(response(&first["id"], asking(&["a", "b"], "one")));
    let asked = host.questions();
    assert_eq!(Vec::from_iter(asked.iter().map(|it| it.1)), [Some(call); 2]);
    host.answer(asked[1].0);
    host.answer(asked[1].0);
    host.assert_quiet();
    host.answer(asked[0].0);

    let mut stateless = asking(&["c"], "");
    stateless.as_object_mut().unwrap().remove("requestState");
    let retry = host.serve("tools/call", stateless);
    assert_ne!(retry["id"], first["id"]);
    assert_eq!(
        retry["params"]["inputResponses"],
        json!({"a": ada(), "b": ada()})
    );
    assert_eq!(retry["params"]["requestState"], "one");

    let (question, _) = only(host.questions());
    host.answer(question);
    let retry = host.serve("tools/call", text("done"));
    assert_eq!(retry["params"]["inputResponses"], json!({"c": ada()}));
    assert_eq!(retry["params"].get("requestState"), None);
    let (ended, result) = host.result();
    assert_eq!(
        (ended, &result["content"]),
        (call, &text("done")["content"])
    );
    host.assert_empty();
}

#[test]
fn rounds_without_a_question_are_paced_and_counted() {
    let limits = Limits::new().with_max_rounds(2);
    let mut host = Host::open(MODERN, |it| {
        it.with_questions_as_events().with_limits(limits)
    });
    host.send(host.tool_call("wait"));
    for _ in 0..2 {
        host.serve("tools/call", asking(&[], "again"));
        host.assert_quiet();
        host.wait(SECOND / 4);
    }
    host.serve("tools/call", asking(&[], "again"));
    host.assert_refused(-32603, "Too many rounds");
    host.assert_empty();
}

#[test]
fn a_modern_question_that_cannot_be_asked_fails_its_call() {
    let mut tools = sampling("none");
    tools["tools"] = json!([tool("a")]);
    for (result, code, words) in [
        (
            asking_for("sampling/createMessage", tools),
            -32021,
            "capability",
        ),
        (
            asking_for("com.example/riddle", json!({})),
            -32603,
            "unknown kind",
        ),
        (asking(&["a", "b", "c"], "s"), -32603, "Too many"),
    ] {
        let limits = Limits::new().with_max_requests(2);
        let mut host = Host::open(MODERN, |it| {
            it.with_questions_as_events().with_limits(limits)
        });
        host.send(host.tool_call("a"));
        host.serve("tools/call", result);
        host.assert_refused(code, words);
        host.assert_empty();
    }
}

#[test]
fn to_refuse_a_modern_question_fails_the_call_and_withdraws_the_others() {
    let mut host = Host::asking(MODERN);
    host.send(host.tool_call("a"));
    host.serve("tools/call", asking(&["a", "b"], "s"));
    let (asked, now) = (host.questions(), host.now);
    host.session
        .refuse(asked[0].0, RpcError::new(-1, "Not allowed"), now);
    host.assert_withdrawn(asked[1].0);
    host.assert_refused(-1, "Not allowed");
    host.assert_empty();
}

#[test]
fn a_legacy_question_needs_no_call_and_ends_none() {
    for version in ["2025-06-18", LATEST_LEGACY] {
        let mut host = Host::asking(version);
        host.read(elicit("early"));
        let (early, _) = only(host.questions());
        assert!(!host.session.is_idle());
        let ((slow, first), (formal, second)) = (host.call("slow"), host.call("formal"));
        host.read(elicit(7));
        let (question, call) = only(host.questions());
        assert_eq!(call, None);

        host.read(response(&first["id"], text("slow")));
        assert_eq!(host.result().0, slow);
        host.answer(question);
        assert_eq!(host.sent(), [response(7, ada())]);
        host.read(response(&second["id"], text("formal")));
        assert_eq!(host.result().0, formal);
        let now = host.now;
        host.session.refuse(early, RpcError::new(-1, "No way"), now);
        assert_error(&only(host.sent()), "early", -1, "No way");
        host.assert_empty();
    }
}

#[test]
fn a_question_on_a_stream_names_its_call_and_ends_with_it() {
    let mut host = Host::asking(LATEST_LEGACY);
    host.call("other");
    let call = host.send(host.tool_call("a"));
    let (stream, now) = (only(host.transmits()).stream.unwrap(), host.now);
    host.session
        .handle_stream_input(stream, elicit(7).to_string().as_bytes(), now);
    let (question, named) = only(host.questions());
    assert_eq!(named, Some(call));
    host.session.cancel(call);
    host.assert_withdrawn(question);
    assert_error(&host.sent()[0], 7, -32603, "has ended");
    host.answer(question);
    host.assert_quiet();
}

#[test]
fn a_question_is_withdrawn_once_however_it_ends() {
    type Ending = fn(&mut Host);
    let endings: [(Ending, usize); 4] = [
        (|host| host.read(cancelled(7)), 0),
        (|host| host.wait(SECOND * 600), 1),
        (|host| host.session.handle_close(), 0),
        (Host::reopen, 0),
    ];
    for (end, responses) in endings {
        let mut host = Host::asking(LATEST_LEGACY);
        host.read(elicit(7));
        let (question, _) = only(host.questions());
        end(&mut host);
        host.assert_withdrawn(question);
        assert_eq!(host.sent().len(), responses);
        end(&mut host);
        host.answer(question);
        host.assert_empty();
    }
}

#[test]
fn the_questions_of_a_server_that_is_gone_are_withdrawn_oldest_first() {
    let mut host = Host::asking(LATEST_LEGACY);
    (1..=9).for_each(|id| host.read(elicit(id)));
    let asked = host.questions();
    host.session.handle_close();
    assert_eq!(asked.len(), 9);
    for (question, _) in asked {
        host.assert_withdrawn(question);
    }
}

#[test]
fn a_wrong_answer_leaves_the_question_open() {
    for version in ERAS {
        let mut host = Host::asking(version);
        let id = host.call("a").1["id"].take();
        host.read(if version == MODERN {
            response(id, asking(&["a"], "s"))
        } else {
            elicit(7)
        });
        let ((question, _), now) = (only(host.questions()), host.now);
        let error = host
            .session
            .answer(question, ListRootsResult::new([]), now)
            .unwrap_err();
        assert!(
            error.code == -32602 && error.message.contains("elicitation/create"),
            "{error}"
        );
        host.assert_quiet();
        host.answer(question);
        assert!(only(host.sent()).to_string().contains("Ada"));
    }
}

#[test]
fn a_legacy_question_that_was_not_declared_or_repeats_an_id_is_refused() {
    let mut client = Client::declaring(json!({"sampling": {}}), Limits::new());
    client.session = client.session.with_questions_as_events();
    client.discover(LATEST_LEGACY, json!({}));
    client.read(elicit(1));
    assert_error(&only(client.sent()), 1, -32601, "elicitation");
    for _ in 0..2 {
        client.read(request(2, "sampling/createMessage", sampling("thisServer")));
    }
    assert_error(&only(client.sent()), 2, -32600, "still in flight");
    assert!(matches!(
        only(client.events()),
        ClientEvent::Question { .. }
    ));
}

#[test]
fn urls_in_an_error_are_questions_and_the_call_is_sent_anew_if_all_are_accepted() {
    for is_accepted in [true, false] {
        let mut host = Host::asking(LATEST_LEGACY);
        let (call, first) = host.call("a");
        let mut error = failure(&first["id"], -32042);
        error["error"]["data"] = json!({"elicitations": [visit(), visit()]});
        host.read(error);
        let (asked, now) = (host.questions(), host.now);
        assert_eq!(asked[1].1, Some(call));
        if is_accepted {
            asked.iter().for_each(|it| host.answer(it.0));
            assert_eq!(
                host.serve("tools/call", text("in"))["params"],
                first["params"]
            );
            assert_eq!(host.result().0, call);
        } else {
            host.session
                .answer(asked[0].0, ElicitResult::decline(), now)
                .unwrap();
            host.assert_withdrawn(asked[1].0);
            assert!(matches!(host.outcome().1, Err(CallError::Server(_))));
        }
        host.assert_empty();
    }
}

#[test]
fn to_cancel_the_last_call_withdraws_what_was_asked_during_calls() {
    let mut host = Host::asking(LATEST_LEGACY);
    host.read(elicit("before"));
    let (first, second) = (host.call("a").0, host.call("b").0);
    host.read(elicit("during"));
    let asked = host.questions();
    host.session.cancel(first);
    assert_eq!(host.events(), []);
    host.session.cancel(second);
    host.assert_withdrawn(asked[1].0);
    assert_error(&host.sent()[2], "during", -32603, "has ended");
    host.answer(asked[0].0);
    assert_eq!(host.sent(), [response("before", ada())]);

    let (call, _) = host.call("c");
    host.read(elicit("only"));
    host.session.cancel(call);
    host.sent();
    host.call("d");
    assert_eq!(host.session.poll_timeout(), Some(host.now + SECOND * 600));
}
