金额:
  - id: list_total
    text: 原价合计与询价的数量和目录价相符。
    check: list_total
  - id: discounted
    text: 折后金额按这位客户的折扣计算。
    check: discounted
    args: {lesson: second_rate}
    needs: [second_rate]
  - id: freight
    text: 运费按现行标准收取。
    check: freight
    needs: [freight]
条款:
  - id: valid_until
    text: 有效期符合店主的习惯。
    check: valid_until
    needs: [valid_days]
  - id: extension
    text: 留的是批发部的分机号。
    check: extension
    needs: [extension]
