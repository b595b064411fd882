import json


def test_the_api_and_the_hand_off_answer_as_a_plain_run_does(cli, serve, folder, calibrated):
    video = folder / "a.mp4"
    asked = {"like": f"{video}@12#0,0,0.5,0.5", "unlike": f"{video}@27", "not": "blue", "exclude": "b.*"}
    flags = [part for name, value in asked.items() for part in (f"--{name}", value)]
    command = "locate", folder, "red", *flags, "--shots", "--min-length", 3, "--top", 1
    alone = cli(*command).stdout
    assert (json.loads(alone)["start"], json.loads(alone)["end"]) == (10, 16)
    server = serve(folder)
    assert server.get("locate", q="red", shots=True, min_length=3, top=1, **asked).json() == [json.loads(alone)]
    assert cli(*command).stdout == alone


def test_an_example_must_be_a_video_of_the_library(server, tmp_path):
    for side in "like", "unlike":
        assert server.get("locate", q="red", **{side: f"{tmp_path}/private.mp4@5"}).status_code == 404
