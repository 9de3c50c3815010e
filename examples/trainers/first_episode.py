import afterstate

book = {"name": "book_flight", "arguments": {"flight_id": "FL-EPSXSL"}}

with afterstate.serve("travel") as server, afterstate.Chat(server.url) as chat:
    opening = chat.reset({"test_uid": "travel:t1"})
    print(opening.messages[-1]["content"])
    answer = chat.step({"tool_calls": [{"type": "function", "function": book}]})
    print(answer.messages[0]["content"])
    print("Reward:", chat.step("Fatto. <DONE>").reward)
