Records:
  - id: books
    text: Each book has one record.
    check: books
Labels:
  - id: barcodes
    text: Each barcode ends with the right check digit.
    check: barcodes
    needs: [check_digit]
  - id: shelf_marks
    text: The shelf marks have this branch's length.
    check: shelf_marks
    args: {lesson: second_letters}
    needs: [second_letters]
Lending:
  - id: loan_days
    text: The loan period is the current one.
    check: loan_days
    needs: [loan_days]
  - id: replacement
    text: The replacement charge is the price plus the handling fee.
    check: replacement
    needs: [handling]
