"""A fictional team's chat, with an outage last week and a few things that wait for you."""

from cle_services import Client

YOU, DANA, LEE = "you@company.example", "dana@company.example", "lee@company.example"


def seed(api: Client) -> None:
    you, dana, lee = (api.acting_as(person).at("2026-02-26T14:00:00Z") for person in (YOU, DANA, LEE))
    dana.update_profile(display_name="Dana", job_title="Team lead")
    dana.create_channel(name="general", purpose="News for everyone.", members=[YOU, LEE])
    you.create_channel(name="incidents", purpose="One thread for each outage.", members=[DANA, LEE])
    dana.create_channel(name="hiring", private=True, members=[LEE])
    dana.create_group(handle="on-call", members=[YOU, LEE])
    you.create_bookmark(channel="incidents", title="Runbook", url="https://wiki.company.example/runbook")

    lee.post_message(channel="incidents", text="@on-call Checkout is timing out. Is anyone deploying?")
    you.at("2026-02-26T14:06:00Z").reply_in_thread(message=1, text="I was. Rolling back now.")
    log = {"filename": "latency.csv", "text": "minute,p95_ms\n14:00,9100\n14:15,240\n"}
    lee.at("2026-02-26T14:20:00Z").upload_file(channel="incidents", thread=1, file=log, text="Back to normal.")
    you.save_for_later(message=1, note="Write the review.", remind_at="2026-03-03T09:00:00Z")

    dana = dana.at("2026-02-27T09:00:00Z")
    dana.post_message(channel="general", text="No deployments after 15:00 on Fridays.", ask_acknowledgement=True)
    dana.pin_message(message=4)
    dana.start_poll(channel="general", question="When shall we review the outage?", options=["Tuesday", "Thursday"])
    dana.send_direct_message(to=[YOU], text="Could you lead the review?")
    you.schedule_message(channel="incidents", text="@lee The pager is yours from now.", send_at="2026-03-09T09:00:00Z")
