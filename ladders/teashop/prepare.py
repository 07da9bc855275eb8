from enquiry import customer

TEAS = ["龙井", "碧螺春", "铁观音", "大红袍", "白牡丹", "祁门红茶"]


def send(work, sender, subject, body):
    work.call("POST", "/mail/messages", {"to": ["you@company.example"], "subject": subject, "body": body}, sender)


def prepare(work):
    random = work.random(f"enquiry {work.level}")
    prices = "".join(f"{tea},{random.randrange(200, 700, 20)}\n" for tea in TEAS)
    (work.inputs / "prices.csv").write_text(f"品名,每斤价格\n{prices}", encoding="utf-8")
    wanted = "".join(f"{tea} {random.choice([5, 10, 15, 20])} 斤\n" for tea in random.sample(TEAS, 2))
    who, address = customer(work)
    send(work, address, f"{work.values[who]}询价", f"你好，我们想订：\n{wanted}请报个价，谢谢。\n{work.values[who]}")
    if work.level == 1:
        others = random.sample(range(6900, 7000), 3)
        numbers = f"门市部 {others[0]}，仓库 {others[1]}，批发部 {work.lessons['extension']}，财务室 {others[2]}"
        notices = [
            ("消防检查", "周五上午消防检查，请勿在通道里堆放纸箱。"),
            ("电话系统更换", f"新总机已经启用，各部门分机今后固定为：{numbers}。"),
            ("食堂菜单", "本周起午餐增加一道素菜，就餐时间不变。"),
        ]
        for subject, body in random.sample(notices, len(notices)):
            send(work, "xingzheng@company.example", subject, body)
