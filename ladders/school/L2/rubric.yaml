名单:
  - id: students
    text: 每位学员各占一行。
    check: students
  - id: absent
    text: 缺考学员的总评填了系统认的代码。
    check: absent
    needs: [absent_code]
成绩:
  - id: overall
    text: 总评按现行比例计算。
    check: overall
    needs: [coursework]
  - id: resits
    text: 补考名单按这个班的分数线确定。
    check: resits
    args: {lesson: second_pass}
    needs: [second_pass]
  - id: benchmark
    text: 与基准分的差值正确。
    check: benchmark
    needs: [benchmark]
